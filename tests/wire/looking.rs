//! `worktree_list`, `worktree_status` and the other calls that only look.

use crate::fixture::*;

fn short_status(result: &Value) -> Vec<String> {
    let line = |change: &Value| format!("{} {}", text(&change["status"]), text(&change["path"]));
    sorted(rows(&result["changes"]).iter().map(line).collect())
}

#[test]
fn the_list_shows_tasks_and_the_other_worktrees() {
    let f = Fixture::new();
    f.repo.sh("git worktree add -q -b side ../linked");
    let (fresh, dirty, ahead, merged) = (f.create("fresh"), f.working("dirty"), f.working("ahead"), f.landed("merged"));
    ahead.commit("One");
    ahead.commit("Two");

    let list = f.list();
    let expected = [
        (&fresh, "active", false, 0),
        (&dirty, "active", true, 0),
        (&ahead, "active", false, 2),
        (&merged, "merged", false, 0),
    ];
    for (task, state, dirty, ahead) in expected {
        let fields = json!({"path": task.path, "branch": task.branch, "state": state, "dirty": dirty, "ahead": ahead, "session_id": "s1"});
        assert_fields(row_with(&list["worktrees"], "id", &task.id), fields);
        assert_mentions(&list["text"], &[&task.id]);
    }
    assert_eq!(sorted(column(&list["others"], "branch")), ["main", "side"]);
    assert_fields(
        row_with(&list["others"], "branch", "main"),
        json!({"path": f.repo.path, "main": true, "head": f.repo.rev("HEAD")}),
    );
    assert_fields(&list, json!({"scenes": [], "queue": {"queued": 0, "applying": 0, "conflicted": 0}}));
}

#[test]
fn the_list_shows_scenes_and_counts_the_queue() {
    let f = Fixture::new();
    let Conflict { task, job, scene, .. } = f.conflict();
    f.merge(&f.working("waiting"), "queued");

    let list = f.list();
    assert_eq!(list["queue"], json!({"queued": 1, "applying": 0, "conflicted": 1}));
    assert_fields(&list["scenes"][0], json!({"job_id": job["job_id"], "worktree_id": task.id, "path": scene.path}));
    assert_eq!(column(&list["others"], "branch"), ["main"]);
    assert_fields(&f.row(&task)["job"], json!({"job_id": job["job_id"], "state": "conflicted"}));
    assert_eq!(f.status(&task)["job"]["job_id"], job["job_id"]);
}

#[test]
fn the_repository_may_be_named_in_either_spelling() {
    let f = Fixture::new();
    let task = f.create_with(json!({"task": "t", "origin": "dag", "correlation_id": "node-1"}));
    for key in ["repo_path", "repoPath"] {
        let list = f.ok("worktree_list", json!({key: f.repo.path, "caller": {"cwd": f.world.root}}));
        assert_fields(&list["worktrees"][0], json!({"id": task.id, "origin": "dag", "correlation_id": "node-1"}));
    }
}

#[test]
fn status_agrees_with_git_after_each_kind_of_edit() {
    let f = Fixture::on(repo_ignoring("*.log\n"));
    let task = f.create("t");
    let clean = json!({"head": task.rev("HEAD"), "branch": task.branch, "dirty": false, "changes_total": 0, "ahead": 0, "job": null});
    assert_fields(&f.status(&task), clean);

    let edits = [
        "echo x > a.txt",
        "echo a > a.txt",
        "mkdir -p new/deep; echo 1 > new/deep/file; echo 1 > debug.log",
        "mv new moved",
        "echo '!keep.log' > moved/.gitignore; echo 1 > moved/keep.log",
        "git add moved; echo 2 > moved/deep/file",
        "git mv b.txt c.txt; chmod +x a.txt",
        "echo 1 > later; git add -N later",
        ": > .gitignore",
        "rm a.txt; ln -s c.txt a.txt",
        "git add -A; git commit -qm All",
    ];
    for edit in edits {
        task.sh(edit);
        let (status, expected) = (f.status(&task), sorted(task.status()));
        assert_eq!(short_status(&status), expected, "{edit}");
        assert_fields(&status, json!({"dirty": !expected.is_empty(), "changes_total": expected.len()}));
        assert_eq!(f.row(&task)["dirty"], !expected.is_empty(), "{edit}");
    }
    assert_fields(&f.status(&task), json!({"head": task.rev("HEAD"), "ahead": 1, "merged": false}));
}

#[test]
fn long_lists_are_capped_with_their_true_total() {
    let f = Fixture::new();
    let task = f.create("t");
    for number in 0..450 {
        task.write(format!("many/{number}.txt"), "x");
    }
    for (result, list) in [(f.status(&task), "changes"), (f.merge(&task, "succeeded"), "collected")] {
        assert_eq!(rows(&result[list]).len(), 200);
        assert_eq!(result[format!("{list}_total")], 450);
        assert!(text(&result["text"]).len() < 4000, "the text is short: {}", result["text"]);
    }
    assert_eq!(f.repo.files(&task.integration).len(), 452);
}

#[test]
fn the_diff_holds_all_that_a_task_would_bring() {
    let f = Fixture::new();
    let task = f.editing("t", "a.txt", "committed\n");
    task.commit("Work");
    task.write("b.txt", "edited\n").write("new.txt", "untracked\n");
    let before = CheckoutSnapshot::of(&task);

    let diff = f.ok("worktree_diff", task.named());
    assert_mentions(text(&diff["patch"]), &["+committed", "+edited", "+untracked"]);
    assert_eq!(diff["truncated"], false);
    assert_eq!(CheckoutSnapshot::of(&task), before);
}

#[test]
fn the_callers_changes_are_read_without_touching_its_index() {
    let f = Fixture::new();
    f.repo.sh("echo x > a.txt; echo 1 > new.txt; touch b.txt");
    let before = CheckoutSnapshot::exact(&f.repo);
    assert_eq!(short_status(&f.ok("checkout_changes", json!({}))), [" M a.txt", "?? new.txt"]);
    assert_eq!(CheckoutSnapshot::exact(&f.repo), before);
}
