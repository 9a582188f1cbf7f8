//! `worktree_merge {sync: true}`: merging the other way, into the task.

use crate::fixture::*;

#[track_caller]
fn sync(f: &Fixture, task: &Task, state: &str) -> Value {
    f.merge_with(task, json!({"sync": true}), state)
}

#[test]
fn sync_brings_the_integration_branch_into_the_task_and_lands_nothing() {
    let f = Fixture::new();
    let task = f.working("t");
    sync(&f, &task, "no_changes");
    f.landed("other");
    task.write("a.txt", "uncommitted\n");
    let tip = f.repo.rev(&task.integration);

    sync(&f, &task, "succeeded");
    assert_eq!([task.read("other.txt"), task.read("t.txt"), task.read("a.txt")], ["other", "t", "uncommitted\n"]);
    assert!(f.repo.is_ancestor(&tip, &task.branch));
    assert_eq!(f.repo.rev(&task.integration), tip);
    assert_fields(&f.status(&task), json!({"merged": false, "state": "active"}));
    sync(&f, &task, "no_changes");

    f.merge(&task, "succeeded");
    assert_eq!(f.steps(&task).len(), 2);
}

#[test]
fn a_conflicted_sync_leaves_markers_in_the_task_and_holds_nothing() {
    let mut f = Fixture::new();
    let task = f.diverge("echo first > a.txt", "echo second > a.txt");
    assert_fields(
        &sync(&f, &task, "conflicted"),
        json!({"integration_worktree": task.path, "conflict_files": ["a.txt"]}),
    );
    assert_mentions(task.read("a.txt"), &["<<<<<<<", "first", "second"]);
    assert_eq!(f.list()["queue"]["conflicted"], 0);
    f.landed("unhindered");
    f.daemon.restart();

    for step in ["true", "git add a.txt"] {
        task.sh(step);
        assert_mentions(f.refused("worktree_merge", task.named(), "unresolved_conflicts").message, &["a.txt"]);
    }
    task.write("a.txt", "both\n");
    f.merge_with(&task, json!({"cleanup": true}), "succeeded");
    f.assert_integrated(&task, "a.txt", "both\n");
    assert_eq!(f.steps(&task).len(), 3);
    assert!(!task.path.exists());
}

#[test]
fn markers_that_the_agent_commits_after_a_sync_do_not_land() {
    let f = Fixture::new();
    let task = f.diverge("echo first > a.txt", "echo second > a.txt");
    sync(&f, &task, "conflicted");
    task.commit("Markers and all");
    f.refused("worktree_merge", task.named(), "unresolved_conflicts");
    f.assert_integrated(&task, "a.txt", "first\n");
}

#[test]
fn a_synced_conflict_without_markers_needs_a_decision() {
    let f = Fixture::new();
    let task = f.diverge("rm a.txt", "echo second > a.txt");
    sync(&f, &task, "conflicted");
    f.refused("worktree_merge", task.named(), "unresolved_conflicts");
    f.merge_with(&task, json!({"accept": ["a.txt"]}), "succeeded");
    f.assert_integrated(&task, "a.txt", "second\n");
}

#[test]
fn a_sync_that_the_agent_aborts_is_forgotten() {
    let f = Fixture::new();
    let task = f.diverge("echo first > a.txt", "echo second > a.txt");
    sync(&f, &task, "conflicted");
    task.git(&["merge", "--abort"]);
    f.merge(&task, "conflicted");
    f.assert_integrated(&task, "a.txt", "first\n");
}

#[test]
fn sync_does_not_overwrite_an_ignored_file() {
    let f = Fixture::on(repo_ignoring("*.db\n"));
    let task = f.diverge("echo theirs > notes.db; git add -f notes.db", "echo precious > notes.db; echo 1 > work");
    let reply = f.call("worktree_merge", task.with(json!({"sync": true})));
    assert_eq!(task.read("notes.db"), "precious\n");
    assert_mentions(format!("{reply:?}"), &["notes.db"]);
}
