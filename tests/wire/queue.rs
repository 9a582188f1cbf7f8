//! The order of merges, waiting behind a conflict, `retry` and `cancel`.

use crate::fixture::*;

#[test]
fn pipelined_merges_land_in_the_order_sent() {
    let f = Fixture::new();
    let tasks: Vec<_> = (0..8).map(|number| f.working(&format!("t{number}"))).collect();
    // The first has the most to collect.
    for number in 0..200 {
        tasks[0].write(format!("many/{number}"), number.to_string());
    }
    let requests: Vec<_> = tasks.iter().map(|task| f.send("worktree_merge", task.named())).collect();
    let results: Value = requests.into_iter().map(|id| f.wait(id).unwrap()).collect();
    assert_eq!(f.steps(&tasks[0]), column(&results, "integrated_commit"));
    assert_eq!(f.repo.files(&tasks[0].integration).len(), 210);
}

#[test]
fn a_merge_that_does_not_wait_runs_by_itself() {
    let f = Fixture::new();
    let task = f.working("t");
    let job = f.merge_with(&task, json!({"wait": false, "cleanup": true}), "queued");
    assert_eq!(job["queued_ahead"], 0);
    wait_until("the task is removed", || !task.path.exists());
    f.assert_integrated(&task, "t.txt", "t");
    f.await_job(&job, "succeeded");
}

#[test]
fn merges_behind_a_conflict_are_queued_and_released_in_order() {
    let f = Fixture::new();
    let Conflict { task, job, scene, tip } = f.conflict();
    let waiting = [f.working("one"), f.working("two")];
    for (place, task) in waiting.iter().enumerate() {
        let queued = f.merge_with(task, json!({"cleanup": true}), "queued");
        assert_eq!(queued["queued_ahead"], place + 1);
        assert_fields(&queued["blocked_by"], json!({"code": "active_job_exists", "job_id": job["job_id"]}));
    }
    assert_eq!(f.repo.rev(&task.integration), tip);

    scene.write("a.txt", "both\n");
    let released = &f.queue("resolve", &job, "succeeded")["released"];
    assert_eq!(column(released, "worktree_id"), [&waiting[0].id, &waiting[1].id]);
    assert_eq!(column(released, "integrated_commit"), f.steps(&task)[2..]);
    assert!(waiting.iter().all(|task| !task.path.exists()));
}

#[test]
fn a_merge_already_waiting_returns_when_a_conflict_forms_ahead() {
    let f = Fixture::new();
    let clashing = f.diverge("echo first > a.txt", "echo second > a.txt");
    let behind = f.working("behind");
    let requests = [&clashing, &behind].map(|task| f.send("worktree_merge", task.named()));
    let [conflict, queued] = requests.map(|id| f.wait(id).unwrap());
    assert_eq!((text(&conflict["state"]), text(&queued["state"])), ("conflicted", "queued"));
    assert_eq!(queued["blocked_by"]["job_id"], conflict["job_id"]);
}

#[test]
fn a_released_job_can_be_the_next_conflict() {
    let f = Fixture::new();
    let (third, last) = (f.editing("third", "a.txt", "third\n"), f.working("last"));
    let Conflict { job, .. } = f.conflict();
    f.merge(&third, "queued");
    f.merge(&last, "queued");
    let released = &f.queue("cancel", &job, "cancelled")["released"];
    assert_eq!(column(released, "state"), ["conflicted", "queued"]);
    assert_mentions(f.scene_of(&released[0]).read("a.txt"), &["first", "third"]);
}

#[test]
fn a_conflict_holds_only_its_own_branch() {
    let f = Fixture::new();
    f.conflict();
    let other = f.create_with(json!({"task": "t", "caller": {"session_id": "s2"}}));
    other.write("t.txt", "t");
    f.merge(&other, "succeeded");
}

#[test]
fn a_task_with_an_unfinished_job_gets_that_job_and_cannot_be_removed_or_synced() {
    let f = Fixture::new();
    let Conflict { task, job, .. } = f.conflict();
    let waiting = f.working("waiting");
    let queued = f.merge(&waiting, "queued");
    for (task, job) in [(&task, &job), (&waiting, &queued)] {
        assert_eq!(f.merge(task, text(&job["state"]))["job_id"], job["job_id"]);
        f.refused("worktree_cleanup", task.with(json!({"force": true, "acknowledge": true})), "active_job_exists");
        f.refused("worktree_merge", task.with(json!({"sync": true})), "active_job_exists");
        assert!(task.has("a.txt"));
    }
    assert_eq!(rows(&f.jobs()).len(), 3);
}

#[test]
fn the_commit_pinned_at_enqueue_is_the_one_that_lands() {
    let f = Fixture::new();
    let Conflict { job, .. } = f.conflict();
    let task = f.working("t");
    f.merge_with(&task, json!({"cleanup": true}), "queued");
    let pinned = task.rev("HEAD");
    task.write("later.txt", "later").commit("Later");

    f.queue("cancel", &job, "cancelled");
    assert_eq!(f.repo.rev(&format!("{}^2", task.integration)), pinned);
    assert_eq!(f.integrated(&task, "later.txt"), None);
    assert_fields(&f.status(&task), json!({"ahead": 1, "merged": false}));
    assert_eq!(task.read("later.txt"), "later");
}

#[test]
fn a_cancelled_job_never_lands() {
    let mut f = Fixture::new();
    let Conflict { task, job, scene, tip } = f.conflict();
    let waiting = f.working("waiting");
    let queued = f.merge_with(&waiting, json!({"cleanup": true}), "queued");
    f.queue("cancel", &queued, "cancelled");
    assert_eq!(f.queue("cancel", &job, "cancelled")["released"], json!([]));
    assert!(!scene.path.exists());
    assert_eq!(f.repo.rev(&task.integration), tip);

    f.daemon.restart();
    f.landed("next");
    assert_eq!(f.repo.files(&task.integration), ["a.txt", "b.txt", "next.txt"]);
    assert_eq!(waiting.read("waiting.txt"), "waiting");
    assert_eq!(task.read("a.txt"), "second\n");
}

#[test]
fn retry_collects_again_and_goes_to_the_back() {
    let f = Fixture::new();
    let Conflict { task, job, scene, .. } = f.conflict();
    let waiting = f.working("waiting");
    f.merge(&waiting, "queued");
    task.write("a.txt", "a\n").write("instead.txt", "second\n");

    let result = f.queue("retry", &job, "succeeded");
    assert_eq!(result["job_id"], job["job_id"]);
    assert_eq!(
        f.steps(&task)[1..],
        [text(&result["released"][0]["integrated_commit"]), text(&result["integrated_commit"])]
    );
    f.assert_integrated(&task, "a.txt", "first\n");
    f.assert_integrated(&task, "instead.txt", "second\n");
    assert!(!scene.path.exists());
}

#[test]
fn a_finished_job_is_not_run_again() {
    let f = Fixture::new();
    let task = f.working("t");
    let job = f.merge(&task, "succeeded");
    task.write("later.txt", "later");
    for action in ["resolve", "retry", "cancel"] {
        if let Ok(result) = f.call("worktree_queue", json!({"action": action, "job_id": job["job_id"]})) {
            assert_fields(&result, json!({"state": "succeeded", "integrated_commit": job["integrated_commit"]}));
        }
        assert_eq!(f.steps(&task), [text(&job["integrated_commit"])], "{action}");
    }
    assert_eq!(column(&f.jobs(), "state"), ["succeeded"]);
}

#[test]
fn a_wait_that_runs_out_returns_queued_and_the_job_still_lands() {
    let repo = new_repo();
    let barrier = Barrier::closed(&repo.world);
    let f = Fixture::with_commands(repo, json!({"verifyCommand": barrier.program}));
    let (slow, behind) = (f.working("slow"), f.working("behind"));
    behind.commit("Work");
    let first = f.send("worktree_merge", slow.named());
    barrier.await_arrival();
    assert_eq!(f.list()["queue"]["applying"], 1);

    let impatient = f.world.launch(&f.repo).config(json!({"mergeTimeoutMs": 2000})).start();
    let queued = impatient.merge(&behind, "queued");
    assert_fields(&queued, json!({"queued_ahead": 1, "blocked_by": null}));
    impatient.close();
    barrier.open();
    assert_eq!(f.wait(first).unwrap()["state"], "succeeded");
    f.await_job(&queued, "succeeded");
    f.assert_integrated(&behind, "behind.txt", "behind");
}
