//! Tasks whose folder or repository has gone.

use std::fs;

use crate::fixture::*;

#[test]
fn a_task_without_its_folder_is_orphaned_until_the_folder_comes_back() {
    let mut f = Fixture::with_config(json!({"maxWorktrees": 1}));
    let task = f.working("t");
    let away = f.world.root.join("away");
    fs::rename(&task.path, &away).unwrap();
    f.daemon.restart();

    assert_eq!(f.row(&task)["state"], "orphaned");
    assert!(f.repo.branches().contains(&task.branch));
    f.cleanup(&f.create("fits under the cap"));

    fs::create_dir_all(task.path.parent().unwrap()).unwrap();
    fs::rename(&away, &task.path).unwrap();
    assert_fields(&f.row(&task), json!({"state": "active", "dirty": true}));
    f.merge(&task, "succeeded");
    f.assert_integrated(&task, "t.txt", "t");
}

#[test]
fn a_task_without_its_repository_is_orphaned_and_keeps_its_files() {
    let mut f = Fixture::with_config(json!({"maxWorktrees": 1}));
    let (task, other) = (f.working("t"), f.world.repo("other"));
    let away = f.world.root.join("away");
    f.close();
    fs::rename(&f.repo.path, &away).unwrap();
    f.daemon.restart();

    let from_above = json!({"caller": {"cwd": f.world.root}});
    assert_eq!(f.ok("worktree_status", task.with(from_above.clone()))["state"], "orphaned");
    f.refused("worktree_cleanup", task.with(from_above), "unmerged_work");
    f.create_with(json!({"task": "fits under the cap", "caller": {"cwd": other.path}}));
    assert_eq!(task.read("t.txt"), "t");

    fs::rename(&away, &f.repo.path).unwrap();
    assert_eq!(f.row(&task)["state"], "active");
}

#[test]
fn a_task_whose_repository_is_deleted_can_be_removed_by_force_into_the_trash() {
    let mut f = Fixture::new();
    let task = f.working("precious");
    f.close();
    fs::remove_dir_all(&f.repo.path).unwrap();
    f.daemon.restart();

    f.ok("worktree_cleanup", task.with(json!({"force": true, "acknowledge": true, "caller": {"cwd": f.world.root}})));
    f.close();
    assert!(!task.path.exists());
    assert!(files_under(&f.world.dsh_home).iter().any(|path| path.ends_with("precious.txt")));
}

#[test]
fn cleanup_still_guards_an_orphans_branch() {
    let mut f = Fixture::new();
    let (unmerged, merged) = (f.working("unmerged"), f.landed("merged"));
    let commit = unmerged.commit("Work");
    for task in [&unmerged, &merged] {
        fs::remove_dir_all(&task.path).unwrap();
    }
    f.daemon.restart();

    f.refused("worktree_cleanup", unmerged.named(), "unmerged_work");
    assert_eq!(f.repo.rev(&unmerged.branch), commit);
    f.cleanup(&merged);
    f.force_cleanup(&unmerged);
    assert_eq!(f.repo.worktrees().len(), 1);
    assert_eq!(f.restore(&unmerged.id).read("unmerged.txt"), "unmerged");
}

#[test]
fn merging_an_orphan_does_not_commit_its_files_as_deleted() {
    let f = Fixture::new();
    let task = f.create("t");
    fs::remove_dir_all(&task.path).unwrap();
    let reply = f.call("worktree_merge", task.named());
    assert!(!reply.is_ok_and(|result| result["state"] == "succeeded"));
    assert_eq!(f.repo.rev(&task.branch), f.repo.rev("main"));
}

#[test]
fn a_task_folder_replaced_by_a_link_is_not_followed() {
    let mut f = Fixture::new();
    let task = f.create("t");
    let outside = f.world.at("outside");
    outside.write("private.txt", "private");
    fs::remove_dir_all(&task.path).unwrap();
    std::os::unix::fs::symlink(&outside.path, &task.path).unwrap();

    let _ = f.call("worktree_merge", task.named());
    assert_eq!(f.repo.show(&task.branch, "private.txt"), None);
    f.force_cleanup(&task);
    f.daemon.restart();
    assert_eq!(outside.read("private.txt"), "private");
}
