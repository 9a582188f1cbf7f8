//! `worktree_merge` when nothing conflicts, and the branch it merges into.

use crate::fixture::*;

#[test]
fn a_merge_is_one_merge_commit_on_the_integration_branch() {
    let f = Fixture::new();
    let base = f.repo.rev("main");
    let task = f.working("t");
    task.commit("By the agent");
    task.write("a.txt", "edited\n");

    let message = "-m Fix `login` $(id)\n\n# Not a comment\n修复";
    let result = f.merge_with(&task, json!({"message": message}), "succeeded");
    let tip = f.repo.rev(&task.integration);
    assert_fields(
        &result,
        json!({"integrated_commit": tip, "integration_branch": task.integration, "collected": ["a.txt"]}),
    );
    assert_eq!(f.repo.lines(&["rev-parse", &format!("{tip}^@")]), [base.clone(), task.rev("HEAD")]);
    assert_eq!(f.repo.rev(&format!("{tip}^{{tree}}")), task.rev("HEAD^{tree}"));
    assert_mentions(f.repo.git(&["log", "--format=%B", &tip]), &[message, "By the agent"]);
    assert_eq!(f.repo.rev("main"), base);
    assert!(task.status().is_empty());
    assert_fields(&f.status(&task), json!({"merged": true, "ahead": 0, "state": "merged"}));
    assert_fields(&f.jobs()[0], json!({"job_id": result["job_id"], "worktree_id": task.id, "state": "succeeded"}));
}

#[test]
fn nothing_to_integrate_is_no_changes() {
    let f = Fixture::new();
    let task = f.create("t");
    f.merge(&task, "no_changes");
    assert!(f.steps(&task).is_empty());

    task.write("t.txt", "t");
    f.merge(&task, "succeeded");
    f.merge(&task, "no_changes");
    assert_eq!(f.steps(&task).len(), 1);
}

#[test]
fn a_task_can_merge_again() {
    let f = Fixture::new();
    let task = f.landed("t");
    f.landed("other");
    task.write("t.txt", "more");
    f.merge(&task, "succeeded");
    f.assert_integrated(&task, "t.txt", "more");
    f.assert_integrated(&task, "other.txt", "other");
    assert_eq!(f.steps(&task).len(), 3);
}

#[test]
fn cleanup_on_merge_removes_a_task_once_it_has_landed() {
    let f = Fixture::new();
    let task = f.working("t");
    let result = f.merge_with(&task, json!({"cleanup": true}), "succeeded");
    assert_eq!(column(&result["cleanup"]["removed"], "worktree_id"), [&task.id]);
    assert!(!task.path.exists());
    assert_eq!(f.repo.branches(), [&task.integration, "main"]);
    f.assert_integrated(&task, "t.txt", "t");
}

#[test]
fn cleanup_on_merge_keeps_a_task_with_excluded_work() {
    let f = Fixture::new();
    let task = f.working("t");
    task.write("draft.txt", "draft");
    let result = f.merge_with(&task, json!({"cleanup": true, "exclude": ["draft.txt"]}), "succeeded");
    assert_eq!(column(&result["cleanup"]["skipped"], "code"), ["unmerged_work"]);
    assert_eq!(task.read("draft.txt"), "draft");
}

#[test]
fn the_users_branches_are_not_moved_unless_configured() {
    let f = Fixture::with_config(json!({"integrationBranches": ["release/*"]}));
    f.repo.sh("git branch release/1; git branch develop");
    let base = f.repo.rev("main");
    let task = f.working("t");
    for branch in ["main", "develop", "refs/heads/main"] {
        let error =
            f.refused("worktree_create", json!({"task": "u", "integration_branch": branch}), "branch_not_managed");
        assert_mentions(error.message, &[branch.trim_start_matches("refs/heads/"), "integrationBranches"]);
        f.refused("worktree_merge", task.with(json!({"integration_branch": branch})), "branch_not_managed");
    }
    assert_eq!(f.repo.lines(&["rev-parse", "main", "develop"]), [&*base, &base]);

    let release = f.create_with(json!({"task": "r", "integration_branch": "release/1"}));
    release.write("r.txt", "r");
    f.merge(&release, "succeeded");
    assert_eq!(f.repo.show("release/1", "r.txt").unwrap(), "r");
}

#[test]
fn sessions_can_share_a_named_branch_that_the_queue_creates() {
    let f = Fixture::new();
    for session in ["s1", "s2"] {
        let task =
            f.create_with(json!({"task": "t", "integration_branch": "feature/x", "caller": {"session_id": session}}));
        task.write(session, session);
        assert_eq!(f.merge(&task, "succeeded")["integration_branch"], "feature/x");
    }
    assert_eq!(f.repo.files("feature/x"), ["a.txt", "b.txt", "s1", "s2"]);
}

#[test]
fn a_branch_that_the_user_makes_before_the_first_merge_is_theirs() {
    let f = Fixture::new();
    let task = f.create_with(json!({"task": "t", "integration_branch": "feature/x"}));
    task.write("t.txt", "t");
    f.repo.git(&["branch", "feature/x"]);
    f.refused("worktree_merge", task.named(), "branch_not_managed");
    assert_eq!(f.repo.rev("feature/x"), f.repo.rev("main"));
}

#[test]
fn a_task_from_another_user_branch_gets_its_own_integration_branch() {
    let f = Fixture::new();
    let on_main = f.landed("one");
    f.repo.sh("git switch -qc side; echo side > side.txt; git add -A; git commit -qm Side");
    let on_side = f.landed("two");
    assert_ne!(on_side.integration, on_main.integration);
    assert_eq!(f.repo.files(&on_main.integration), ["a.txt", "b.txt", "one.txt"]);
    assert_eq!(f.repo.files(&on_side.integration), ["a.txt", "b.txt", "side.txt", "two.txt"]);
}

#[test]
fn after_a_squash_the_same_line_merges_cleanly() {
    let f = Fixture::new();
    let old = f.editing("old", "a.txt", "one\n");
    f.merge(&old, "succeeded");
    f.repo.sh(&format!("git merge -q --squash {}; git commit -qm Squash", old.integration));

    let new = f.editing("new", "a.txt", "two\n");
    f.merge(&new, "succeeded");
    assert_ne!(new.integration, old.integration);
    f.assert_integrated(&new, "a.txt", "two\n");
    f.assert_integrated(&old, "a.txt", "one\n");
}
