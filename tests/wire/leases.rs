//! A directory in which a child agent runs is not merged or removed under it.

use crate::fixture::*;

#[test]
fn a_leased_task_is_busy_for_every_process_until_it_is_released() {
    let f = Fixture::new();
    let task = f.working("t");
    let lease = f.ok("lease_acquire", task.with(json!({"holder": "child"})));
    assert_fields(&lease, json!({"path": task.path, "worktree_id": task.id, "task": "t", "branch": task.branch}));

    let other = f.twin();
    for daemon in [&f.daemon, &other] {
        daemon.refused("worktree_merge", task.named(), "task_busy");
        daemon.refused("worktree_merge", task.with(json!({"sync": true})), "task_busy");
        daemon.refused("worktree_cleanup", task.with(json!({"force": true, "acknowledge": true})), "task_busy");
        daemon.refused("lease_acquire", task.with(json!({"holder": "another"})), "task_busy");
        assert_eq!(daemon.list()["worktrees"][0]["busy"], true);
    }
    assert_eq!(task.status(), ["?? t.txt"]);

    f.ok("lease_release", json!({"lease_id": lease["lease_id"]}));
    assert_eq!(f.row(&task)["busy"], false);
    other.merge(&task, "succeeded");
}

#[test]
fn the_child_may_merge_its_own_task_but_keeps_its_folder() {
    let f = Fixture::new();
    let task = f.working("t");
    f.ok("lease_acquire", task.with(json!({"holder": "child"})));
    let child = json!({"session_id": "child", "cwd": task.path});
    f.merge_with(&task, json!({"caller": child, "cleanup": true}), "succeeded");
    f.assert_integrated(&task, "t.txt", "t");
    f.refused("worktree_cleanup", task.with(json!({"caller": child})), "task_busy");
    assert!(task.has("t.txt"));
}

#[test]
fn a_lease_ends_with_its_process() {
    let f = Fixture::new();
    let task = f.working("t");
    let holder = f.twin();
    holder.ok("lease_acquire", task.with(json!({"holder": "child"})));
    holder.kill();
    f.merge_with(&task, json!({"cleanup": true}), "succeeded");
    assert!(!task.path.exists());
}

#[test]
fn a_leased_scene_is_not_resolved_or_dropped() {
    let f = Fixture::new();
    let Conflict { job, scene, .. } = f.conflict();
    let lease = f.ok("lease_acquire", json!({"job_id": job["job_id"], "holder": "child"}));
    assert_fields(&lease, json!({"path": scene.path, "conflict_files": ["a.txt"]}));
    scene.write("a.txt", "both\n");
    for action in ["resolve", "retry", "cancel"] {
        f.refused("worktree_queue", json!({"action": action, "job_id": job["job_id"]}), "task_busy");
    }
    f.ok("lease_release", json!({"lease_id": lease["lease_id"]}));
    f.queue("resolve", &job, "succeeded");
}

#[test]
fn retry_does_not_collect_a_task_under_its_child() {
    let f = Fixture::new();
    let Conflict { task, job, scene, .. } = f.conflict();
    f.ok("lease_acquire", task.with(json!({"holder": "child"})));
    task.write("half.txt", "half");
    f.refused("worktree_queue", json!({"action": "retry", "job_id": job["job_id"]}), "task_busy");
    assert_eq!(task.status(), ["?? half.txt"]);
    assert!(scene.has("a.txt"));
}
