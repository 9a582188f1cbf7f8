//! Work that is cancelled, times out or loses its daemon either finishes or is rolled back.

use crate::fixture::*;

/// A repository whose checkout stops at the barrier, after `a.txt` and before `b.txt` is written.
fn slow_checkout(config: Value) -> (Fixture, Barrier) {
    let repo = new_repo();
    let barrier = Barrier::closed(&repo.world);
    repo.write(".gitattributes", "b.txt filter=slow\n").commit("Filter");
    repo.git(&["config", "filter.slow.smudge", &format!("{} cat", barrier.program)]);
    let daemon = repo.world.launch(&repo).config(json!({"spares": 0})).config(config).start();
    (Fixture { daemon, repo }, barrier)
}

fn start_create(f: &Fixture, barrier: &Barrier) -> u64 {
    let request = f.send("worktree_create", json!({"task": "t"}));
    barrier.await_arrival();
    request
}

#[track_caller]
fn assert_rolled_back(f: &Fixture) {
    f.assert_no_task_left();
    let task = f.create("t");
    assert_eq!((task.branch.as_str(), task.read("b.txt").as_str()), ("dsh-wt/s1/t", "b\n"));
}

#[test]
fn a_checkout_that_passes_its_timeout_is_rolled_back() {
    let (f, barrier) = slow_checkout(json!({"checkoutTimeoutMs": 1500}));
    assert_mentions(f.refused("worktree_create", json!({"task": "t"}), "timeout").message, &["checkoutTimeoutMs"]);
    barrier.await_all_killed();
    barrier.open();
    assert_rolled_back(&Fixture::on(f.repo.clone()));
}

#[test]
fn a_cancelled_checkout_is_rolled_back() {
    let (f, barrier) = slow_checkout(json!({}));
    let request = start_create(&f, &barrier);
    f.cancel(request);
    assert_eq!(f.wait(request).unwrap_err().code, "cancelled");
    barrier.await_all_killed();
    barrier.open();
    assert_rolled_back(&f);
}

#[test]
fn a_checkout_whose_daemon_is_killed_is_rolled_back() {
    let (mut f, barrier) = slow_checkout(json!({}));
    start_create(&f, &barrier);
    f.kill();
    f.daemon.restart();
    assert_eq!(f.list()["worktrees"], json!([]));
    barrier.open();
    assert_rolled_back(&f);
}

#[test]
fn eof_ends_the_daemon_and_its_children_in_the_middle_of_a_checkout() {
    let (mut f, barrier) = slow_checkout(json!({}));
    start_create(&f, &barrier);
    assert!(f.close().success());
    barrier.await_all_killed();
    barrier.open();
    f.daemon.restart();
    assert_rolled_back(&f);
}

#[test]
fn a_half_built_tree_is_not_listed_and_not_disturbed() {
    let (f, barrier) = slow_checkout(json!({}));
    let request = start_create(&f, &barrier);
    let other = f.twin();
    for daemon in [&f.daemon, &other] {
        let list = daemon.list();
        assert_eq!(list["worktrees"], json!([]));
        assert_eq!(column(&list["others"], "branch"), ["main"]);
        assert_eq!(daemon.ok("worktree_cleanup", json!({"merged": true}))["removed"], json!([]));
    }
    barrier.open();
    let task = f.task_from(f.wait(request).unwrap());
    assert!(task.status().is_empty());
    assert_eq!(column(&other.list()["worktrees"], "id"), [&task.id]);
}

#[test]
fn a_merge_cancelled_while_it_waits_never_lands() {
    let repo = new_repo();
    let barrier = Barrier::closed(&repo.world);
    let f = Fixture::with_commands(repo, json!({"verifyCommand": barrier.program}));
    let (running, waiting) = (f.working("running"), f.working("waiting"));
    let [first, second] = [&running, &waiting].map(|task| f.send("worktree_merge", task.named()));
    barrier.await_arrival();
    wait_until("the second merge is queued", || f.list()["queue"]["queued"] == 1);

    f.cancel(second);
    assert_cancelled(f.wait(second));
    barrier.open();
    assert_eq!(f.wait(first).unwrap()["state"], "succeeded");
    f.landed("next");
    assert_eq!(f.integrated(&waiting, "waiting.txt"), None);
    assert_eq!(waiting.read("waiting.txt"), "waiting");
}

#[test]
fn a_cancel_that_races_with_a_merge_is_answered_truthfully() {
    let f = Fixture::new();
    for number in 0..6 {
        let name = format!("t{number}");
        let task = f.working(&name);
        let request = f.send("worktree_merge", task.named());
        std::thread::sleep(std::time::Duration::from_millis(number * number * 4));
        f.cancel(request);
        let has_landed = f.wait(request).is_ok_and(|result| result["state"] == "succeeded");
        f.merge(&task, if has_landed { "no_changes" } else { "succeeded" });
        f.assert_integrated(&task, &format!("{name}.txt"), &name);
    }
}

#[test]
fn cancelling_a_job_wait_or_an_unknown_request_leaves_the_job_alone() {
    let f = Fixture::new();
    let Conflict { job, .. } = f.conflict();
    let queued = f.merge(&f.working("t"), "queued");
    let request = f.send("job_wait", json!({"job_id": queued["job_id"]}));
    f.cancel(request);
    f.cancel(9999);
    assert_eq!(f.wait(request).unwrap_err().code, "cancelled");
    assert_eq!(column(&f.queue("cancel", &job, "cancelled")["released"], "state"), ["succeeded"]);
}

#[test]
fn eof_lets_a_request_that_was_answered_stand() {
    let mut f = Fixture::new();
    let task = f.working("t");
    let job = f.merge_with(&task, json!({"wait": false}), "queued");
    f.daemon.restart();
    f.await_job(&job, "succeeded");
    assert_eq!(f.steps(&task).len(), 1);
}
