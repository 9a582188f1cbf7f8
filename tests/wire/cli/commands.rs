//! What each command and option does, and its exit status.

use rustix::process::{Pid, Signal, kill_process};

use super::*;

#[test]
fn a_task_goes_from_create_to_cleanup_and_back_by_name_or_id() {
    let repo = new_repo();
    let task = create(&repo, &["fix login"]);
    assert_eq!(task.integration, "dsh-wt/integration/cli");
    task.write("login.txt", "fixed");
    for name in ["fix login", &task.id] {
        assert_mentions(run(&repo, &["status", name], 0).stdout, &["login.txt"]);
    }

    let merged = run(&repo, &["merge", "fix login", "-m", "Fix the login"], 0).stdout;
    assert_eq!(task.git(&["log", "-1", "--format=%s"]), "Fix the login");
    let review = merged.lines().find_map(|line| line.strip_prefix("Review it with: ")).expect(&merged);
    assert_mentions(repo.sh(review), &["login"]);
    assert_mentions(run(&repo, &["merge", &task.id], 0).stdout, &["no_changes"]);

    run(&repo, &["cleanup", "fix login", "--keep-branch"], 0);
    assert!(!task.path.exists() && repo.branches().contains(&task.branch));
    assert_mentions(run(&repo, &["restore"], 0).stdout, &[&task.id, "fix login"]);
    run(&repo, &["restore", "fix login"], 0);
    assert_eq!(task.read("login.txt"), "fixed");
    run(&repo, &["cleanup", "--merged"], 0);
    assert!(!task.path.exists());
}

#[test]
fn the_options_of_create_and_merge_reach_the_engine() {
    let repo = new_repo();
    let old = repo.rev("HEAD");
    repo.commit("Newer");
    let based = create(&repo, &["based", "--base", "HEAD^", "--into", "feature/x"]);
    assert_eq!(based.rev("HEAD"), old);
    repo.write("carried.txt", "carried");
    let carrying = create(&repo, &["carrying", "--carry", "--into", "feature/x"]);
    assert_eq!(carrying.read("carried.txt"), "carried");

    based.write(".env", "A=1").write("draft", "1");
    run(&repo, &["merge", "based", "--exclude", "draft", "--accept", ".env"], 0);
    assert_eq!(repo.files("feature/x"), [".env", "a.txt", "b.txt"]);
    run(&repo, &["merge", "carrying", "--sync"], 0);
    assert!(carrying.has(".env"));
    run(&repo, &["merge", "carrying", "--cleanup"], 0);
    assert!(!carrying.path.exists() && repo.show("feature/x", "carried.txt").is_some());
}

#[test]
fn several_tasks_merge_in_order_and_a_conflict_is_worked_through_the_queue() {
    let repo = new_repo();
    let [first, ..] = rivals(&repo, ["first", "second", "third"]);
    let printed = run(&repo, &["--json", "merge", "first", "second", "third"], 3).stdout;
    let results: Value = printed.lines().map(|line| serde_json::from_str::<Value>(line).unwrap()).collect();
    assert_eq!(column(&results, "state"), ["succeeded", "conflicted", "queued"]);
    assert_eq!(run(&repo, &["queue"], 0).stdout, run(&repo, &["queue", "list"], 0).stdout);
    assert_mentions(run(&repo, &["queue"], 0).stdout, &column(&results, "job_id"));

    run(&repo, &["queue", "cancel", "third"], 0);
    run(&repo, &["queue", "resolve", "second"], 4);
    let again = run_json(&repo, &["queue", "retry", text(&results[1]["job_id"])], 3);
    repo.world.at(text(&again["integration_worktree"])).write("a.txt", "both").write(".env", "A=1");
    run(&repo, &["queue", "resolve", "second", "--accept", ".env"], 0);
    assert_eq!(repo.show(&first.integration, "a.txt").unwrap(), "both");
}

#[test]
fn usage_errors_refusals_and_failures_have_their_own_status() {
    let repo = new_repo();
    let [task] = rivals(&repo, ["t"]);
    let wrong_usage: [&[&str]; 7] = [
        &[],
        &["push"],
        &["create"],
        &["create", ""],
        &["cleanup"],
        &["cleanup", "t", "--merged"],
        &["merge", "t", "--sync", "--cleanup"],
    ];
    for args in wrong_usage {
        let printed = run(&repo, args, 2);
        assert!(printed.stdout.is_empty() && !printed.stderr.is_empty(), "{args:?}");
    }
    let refusals: [(&[&str], &str); 5] = [
        (&["create", "t"], "task_exists"),
        (&["create", "u", "--into", "main"], "branch_not_managed"),
        (&["merge", "t", "nothing"], "not_found"),
        (&["cleanup", "t"], "unmerged_work"),
        (&["cleanup", "t", "--force"], "unmerged_work"),
    ];
    for (args, code) in refusals {
        let printed = run(&repo, args, 4);
        assert!(printed.stdout.is_empty() && printed.stderr.contains(code), "{}", printed.stderr);
        assert_eq!(run_json(&repo, args, 4)["error"]["data"]["code"], code);
    }
    assert_eq!(task.status(), [" M a.txt"]);

    repo.sh("git config commit.gpgSign true; git config gpg.program false");
    assert_eq!(run_json(&repo, &["merge", "t"], 1)["state"], "failed");
    run(&repo, &["cleanup", "t", "--force", "--acknowledge"], 0);
    assert!(!task.path.exists());
}

#[test]
fn a_name_that_two_other_sessions_use_is_not_guessed() {
    let repo = new_repo();
    let tasks = ["s1", "s2"].map(|session| create(&repo, &["t", "--session", session]));
    let output = command(&repo, &["cleanup", "t"]).output().unwrap();
    assert!(!output.status.success());
    assert_mentions(String::from_utf8_lossy(&output.stderr), &[&tasks[0].id, &tasks[1].id]);

    run(&repo, &["--session", "s2", "cleanup", "t"], 0);
    assert_eq!(tasks.map(|task| task.path.exists()), [true, false]);
}

#[test]
fn a_person_reaches_any_repository_and_sees_what_a_daemon_sees() {
    let f = Fixture::new();
    let task = f.working("t");
    let elsewhere = f.world.at("home");
    assert_eq!(run_json(&elsewhere, &["-C", "../app", "list"], 0), f.list());
    assert_eq!(run_json(&elsewhere, &["status", &task.id], 0), f.status(&task));
    assert_eq!(run_json(&elsewhere, &["list"], 4)["error"]["data"]["code"], "not_a_repository");

    let lease = f.ok("lease_acquire", task.with(json!({"holder": "child"})));
    assert_mentions(run(&task, &["merge", "t"], 4).stderr, &["task_busy"]);
    f.ok("lease_release", json!({"lease_id": lease["lease_id"]}));
    run(&task, &["merge", "t", "--cleanup"], 0);
    f.assert_integrated(&task, "t.txt", "t");
    assert_eq!(f.list()["worktrees"], json!([]));
}

#[test]
fn a_merge_that_is_not_waited_for_still_lands() {
    let (repo, barrier, task) = gated();
    assert_eq!(run_json(&repo, &["merge", "t", "--no-wait", "--cleanup"], 0)["state"], "queued");
    barrier.await_arrival();
    barrier.open();
    wait_until("the task has landed and gone", || !task.path.exists());
    assert_eq!(repo.show(&task.integration, "a.txt").unwrap(), "t");
}

#[test]
fn ctrl_c_cancels_a_merge_and_ends_its_gate() {
    let (repo, barrier, task) = gated();
    let mut merge = command(&repo, &["merge", "t"]);
    let merge = merge.stdout(std::process::Stdio::piped()).stderr(std::process::Stdio::piped()).spawn().unwrap();
    barrier.await_arrival();
    kill_process(Pid::from_child(&merge), Signal::INT).unwrap();

    let output = merge.wait_with_output().unwrap();
    assert!(!output.status.success(), "a script must not take it for merged: {output:?}");
    barrier.await_all_killed();
    assert_eq!(column(&run_json(&repo, &["queue"], 0)["jobs"], "state"), ["cancelled"]);
    assert_eq!((repo.show(&task.integration, "a.txt").filter(|a| a == "t"), task.read("a.txt")), (None, "t".into()));
}
