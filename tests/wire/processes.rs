//! Several daemons, and plain git, at work on one repository.

use crate::fixture::*;

/// Sends all the requests at once, by turns to each daemon.
fn at_once(daemons: [&Daemon; 2], method: &str, requests: impl IntoIterator<Item = Value>) -> Vec<Reply> {
    let turns = daemons.into_iter().cycle().zip(requests);
    let sent: Vec<_> = turns.map(|(daemon, params)| (daemon, daemon.send(method, params))).collect();
    sent.into_iter().map(|(daemon, id)| daemon.wait(id)).collect()
}

fn refusals(replies: &[Reply]) -> Vec<&str> {
    replies.iter().filter_map(|reply| reply.as_ref().err()).map(|error| error.code.as_str()).collect()
}

/// A daemon whose merge of `running` is stopped in the verify gate.
fn stopped_in_a_merge() -> (Fixture, Barrier, Task, u64) {
    let repo = new_repo();
    let barrier = Barrier::closed(&repo.world);
    let f = Fixture::with_commands(repo, json!({"verifyCommand": barrier.program}));
    let task = f.working("running");
    let request = f.send("worktree_merge", task.named());
    barrier.await_arrival();
    (f, barrier, task, request)
}

#[test]
fn creates_from_two_daemons_fill_the_cap_exactly_while_plain_git_works() {
    let origin = new_repo();
    origin.sh("git clone -q . ../clone");
    let f = Fixture::on(origin.world.at("clone"));
    let (other, config) = (f.twin(), f.repo.read(".git/config"));

    let replies = std::thread::scope(|scope| {
        let creates = scope.spawn(|| {
            let requests = (0..20).map(|number| json!({"task": format!("t{number}"), "base_ref": "origin/main"}));
            at_once([&f, &other], "worktree_create", requests)
        });
        // Plain git takes none of our locks, so its own commands may fail here.
        while !creates.is_finished() {
            f.repo.try_git(&["worktree", "add", "--force", "--detach", "../plain"]);
            f.repo.try_git(&["worktree", "remove", "--force", "../plain"]);
        }
        creates.join().unwrap()
    });

    assert_eq!(refusals(&replies), ["limit_reached"; 4], "{replies:?}");
    let tasks: Vec<_> = replies.into_iter().flatten().map(|created| f.task_from(created)).collect();
    assert!(tasks.iter().all(|task| task.status().is_empty() && task.has("a.txt")));
    let branches = tasks.iter().map(|task| task.branch.as_str()).chain(["main"]).collect();
    assert_eq!(f.repo.branches(), sorted(branches));
    assert_eq!(f.repo.read(".git/config"), config);
    assert_eq!(rows(&other.list()["worktrees"]).len(), 16);
}

#[test]
fn the_same_request_from_two_daemons_takes_effect_once() {
    let f = Fixture::new();
    let other = f.twin();
    let race = |method, params: Value| at_once([&f, &other], method, vec![params; 4]);

    let creates = race("worktree_create", json!({"task": "t"}));
    assert_eq!(refusals(&creates), ["task_exists"; 3]);
    let task = f.task_from(creates.into_iter().flatten().next().unwrap());
    task.write("t.txt", "t");

    for result in race("worktree_merge", task.named()) {
        assert!(["succeeded", "no_changes"].contains(&text(&result.unwrap()["state"])));
    }
    assert_eq!(f.steps(&task).len(), 1);

    assert_eq!(refusals(&race("worktree_cleanup", task.named())), ["not_found"; 3]);
    assert_eq!(refusals(&race("worktree_create", json!({"restore": task.id}))), ["not_found"; 3]);
    assert_eq!(task.read("t.txt"), "t");
}

#[test]
fn merges_from_two_daemons_form_one_order() {
    let f = Fixture::new();
    let other = f.twin();
    let tasks: Vec<_> = (0..10).map(|number| f.working(&format!("t{number}"))).collect();
    let requests = tasks.iter().map(|task| task.with(json!({"cleanup": true})));
    let results: Value = at_once([&f, &other], "worktree_merge", requests).into_iter().map(Result::unwrap).collect();

    assert_eq!(sorted(column(&results, "integrated_commit")), sorted(f.steps(&tasks[0])));
    assert_eq!(f.repo.files(&tasks[0].integration).len(), 12);
    assert_eq!(f.repo.worktrees().len(), 1);
}

#[test]
fn a_daemon_that_starts_leaves_anothers_running_merge_alone() {
    let (f, barrier, task, request) = stopped_in_a_merge();
    let newcomer = f.twin();
    let jobs = newcomer.jobs();
    assert_eq!(column(&jobs, "state"), ["applying"]);

    barrier.open();
    newcomer.await_job(&jobs[0], "succeeded");
    assert_eq!(f.wait(request).unwrap()["state"], "succeeded");
    assert_eq!((f.steps(&task).len(), barrier.arrivals().len()), (1, 1));
}

#[test]
fn a_job_queued_by_a_process_that_has_gone_still_runs() {
    let (f, barrier, _, _) = stopped_in_a_merge();
    let (gone, task) = (f.twin(), f.working("t"));
    gone.merge_with(&task, json!({"wait": false, "cleanup": true}), "queued");
    gone.kill();
    barrier.open();
    wait_until("the job has run", || !task.path.exists());
    f.assert_integrated(&task, "t.txt", "t");
}

#[test]
fn a_merge_whose_daemon_dies_is_interrupted_and_the_queue_goes_on() {
    let (f, barrier, task, request) = stopped_in_a_merge();
    let (survivor, behind) = (f.twin(), f.working("behind"));
    let queued = survivor.merge_with(&behind, json!({"wait": false}), "queued");
    f.kill();
    assert!(f.try_wait(request).is_none());
    barrier.open();

    survivor.await_job(&queued, "succeeded");
    let jobs = survivor.jobs();
    let interrupted = row_with(&jobs, "worktree_id", &task.id);
    assert_eq!((text(&interrupted["state"]), text(&interrupted["error"]["code"])), ("failed", "interrupted"));
    assert_eq!(f.integrated(&task, "running.txt"), None);
    survivor.queue("retry", interrupted, "succeeded");
    assert_eq!(f.steps(&task).len(), 2);
}

#[test]
fn a_commit_that_reaches_the_branch_during_a_merge_is_kept() {
    let (f, barrier, task, request) = stopped_in_a_merge();
    let theirs = f.repo.sh("git switch -qc side; echo 1 > theirs; git add theirs; git commit -qm Theirs; git rev-parse HEAD; git switch -q main");
    f.repo.git(&["branch", "-f", &task.integration, &theirs]);
    barrier.open();

    let result = f.wait(request).unwrap();
    assert!(f.repo.is_ancestor(&theirs, &task.integration));
    f.assert_integrated(&task, "theirs", "1\n");
    assert_eq!(f.integrated(&task, "running.txt").is_some(), result["state"] == "succeeded", "{result:#}");
}
