//! The verify gate.

use crate::fixture::*;

/// Passes unless `one.txt` and `two.txt` are there together, or `a.txt` says "broken".
const CLASH: &str =
    "seq 50000; if [ -e one.txt -a -e two.txt ] || grep -q broken a.txt; then echo 'tests' 'failed'; exit 1; fi";

fn gated(command: &str) -> Fixture {
    Fixture::with_commands(new_repo(), json!({"verifyCommand": command}))
}

/// The gate of the task `slow` starts a child that waits at the barrier.
fn gated_slowly(timeout_ms: u32) -> (Fixture, Barrier, Task) {
    let repo = new_repo();
    let barrier = Barrier::closed(&repo.world);
    let command = format!("if [ -e slow.txt ]; then {} & wait; fi", barrier.program);
    let f = Fixture::with_commands(repo, json!({"verifyCommand": command, "commandTimeoutMs": timeout_ms}));
    let task = f.working("slow");
    (f, barrier, task)
}

fn recorded(f: &Fixture, file: &str) -> Vec<String> {
    f.world.at("home").read(file).lines().map(str::to_owned).collect()
}

#[test]
fn the_commit_that_lands_is_the_one_tested_before_the_branch_moved() {
    let f = gated(
        "git rev-parse HEAD >> ~/tested; git branch --contains HEAD 'dsh-wt/*' >> ~/early; git status -s >> ~/early
        echo changed by the gate > b.txt; echo 1 > left-over",
    );
    f.landed("clean");
    let Conflict { task, job, scene, .. } = f.conflict();
    scene.write("a.txt", "both\n");
    f.queue("resolve", &job, "succeeded");

    assert_eq!(recorded(&f, "tested"), f.steps(&task));
    assert_eq!(recorded(&f, "early"), [""; 0]);
    f.assert_integrated(&task, "b.txt", "b\n");
    assert_eq!(f.integrated(&task, "left-over"), None);
    assert_eq!(column(&f.list()["others"], "branch"), ["main"]);
}

#[test]
fn changes_that_break_only_together_are_stopped_and_the_queue_goes_on() {
    let f = gated(CLASH);
    let tasks = ["one", "two", "three"].map(|name| f.working(name));
    let requests = tasks.each_ref().map(|task| f.send("worktree_merge", task.with(json!({"cleanup": true}))));
    let results: Value = requests.into_iter().map(|id| f.wait(id).unwrap()).collect();

    assert_eq!(column(&results, "state"), ["succeeded", "failed", "succeeded"]);
    let error = &results[1]["error"];
    assert_eq!(error["code"], "verify_failed");
    assert_mentions(&results[1]["text"], &["tests failed", text(&error["log_path"])]);
    assert!(text(&error["message"]).len() < 10_000);
    assert_mentions(f.repo.read(text(&error["log_path"])), &["1\n2\n3\n", "tests failed"]);
    assert_eq!(f.repo.files(&tasks[0].integration), ["a.txt", "b.txt", "one.txt", "three.txt"]);
    assert_eq!(tasks[1].read("two.txt"), "two");
}

#[test]
fn a_failed_gate_is_fixed_through_sync() {
    let f = gated(CLASH);
    let task = f.working("two");
    f.landed("one");
    assert_eq!(f.merge_error(&task)["code"], "verify_failed");

    f.merge_with(&task, json!({"sync": true}), "succeeded");
    task.sh("cat one.txt >> two.txt; rm one.txt");
    f.merge(&task, "succeeded");
    f.assert_integrated(&task, "two.txt", "twoone");
}

#[test]
fn a_resolved_conflict_is_tested_too_and_its_work_is_not_lost() {
    let f = gated(CLASH);
    let Conflict { task, job, scene, tip } = f.conflict();
    let waiting = f.merge(&f.working("waiting"), "queued");
    scene.write("a.txt", "broken\n");

    let result = f.queue("resolve", &job, "failed");
    assert_eq!(result["error"]["code"], "verify_failed");
    f.await_job(&waiting, "succeeded");
    assert_eq!(f.repo.rev(&format!("{}^", task.integration)), tip);
    f.assert_integrated(&task, "a.txt", "first\n");
    let restored = f.ok("worktree_create", json!({"restore": result["scene_restore_id"]}));
    assert_eq!(f.world.at(text(&restored["path"])).read("a.txt"), "broken\n");
}

#[test]
fn the_gates_checkout_is_provisioned_stays_warm_and_is_set_up_again_for_a_new_lock_file() {
    let repo = repo_ignoring(".env\nbuild/\n");
    repo.write(".worktreeinclude", ".env\n").write("web/package-lock.json", "1").commit("Lock");
    repo.write(".env", "A=1");
    let f = Fixture::with_commands(
        repo,
        json!({
            "setupCommand": "mkdir -p build; printf 'setup ' >> build/history",
            "verifyCommand": "test -e .env && printf 'verify ' >> build/history && cp build/history ~/history",
        }),
    );
    f.landed("one");
    f.landed("two");
    f.merge(&f.editing("upgrade", "web/package-lock.json", "2"), "succeeded");
    assert_eq!(recorded(&f, "history"), ["setup verify verify setup verify "]);
}

#[test]
fn a_gate_whose_setup_fails_lets_nothing_land_and_is_set_up_again() {
    let commands =
        json!({"setupCommand": "test ! -e ~/offline && touch ~/set-up", "verifyCommand": "test -e ~/set-up"});
    let f = Fixture::with_commands(new_repo(), commands);
    let task = f.working("t");
    f.repo.sh("touch ~/offline; rm ~/set-up");
    let failed = f.merge(&task, "failed");
    assert!(f.steps(&task).is_empty());
    f.repo.sh("rm ~/offline");
    f.queue("retry", &failed, "succeeded");
}

#[test]
fn a_timeout_ends_the_gates_whole_process_tree() {
    let (f, barrier, task) = gated_slowly(1500);
    assert_mentions(&f.merge_error(&task)["message"], &["commandTimeoutMs"]);
    barrier.await_all_killed();
    assert!(f.steps(&task).is_empty());
}

#[test]
fn cancelling_the_request_or_the_job_ends_the_gates_whole_process_tree() {
    for by_request in [true, false] {
        case(format!("by request: {by_request}"));
        let (f, barrier, task) = gated_slowly(600_000);
        let request = f.send("worktree_merge", task.named());
        barrier.await_arrival();
        if by_request {
            f.cancel(request);
        } else {
            f.twin().queue("cancel", &f.jobs()[0], "cancelled");
        }
        assert_cancelled(f.wait(request));
        barrier.await_all_killed();
        f.landed("next");
        assert_eq!(f.integrated(&task, "slow.txt"), None);
    }
}

#[test]
fn a_job_keeps_its_gate_in_a_process_that_has_none() {
    let f = Fixture::new();
    let Conflict { job, .. } = f.conflict();
    let task = f.working("t");
    let strict = launch_with_commands(&f.repo, json!({"verifyCommand": "false"})).start();
    strict.merge(&task, "queued");
    strict.close();

    assert_eq!(f.queue("cancel", &job, "cancelled")["released"][0]["error"]["code"], "verify_failed");
    assert_eq!(f.integrated(&task, "t.txt"), None);
}
