//! `carry_changes`: starting from the caller's uncommitted work.

use crate::fixture::*;

fn carry() -> Value {
    json!({"task": "t", "carry_changes": true})
}

/// A caller with staged, unstaged, deleted, untracked and ignored files.
fn busy_caller() -> Fixture {
    let repo = repo_ignoring("*.log\n");
    repo.write("other.txt", "other\n").commit("Other");
    repo.sh(r#"echo staged > a.txt; git add a.txt; echo unstaged > a.txt; rm b.txt; echo new > "it's \$new *"; echo 1 > run.log"#);
    Fixture::on(repo)
}

const NEW: &str = "it's $new *";

fn take_the_branch(f: &Fixture, merged: &Value) {
    let steps = strings(&merged["take_steps"]);
    assert_mentions(text(&merged["text"]), &steps);
    for step in steps {
        f.repo.sh(step);
    }
    assert_eq!(f.repo.git(&["branch", "--show-current"]), "main");
    assert!(f.repo.is_ancestor(text(&merged["integrated_commit"]), "HEAD"));
}

#[test]
fn the_task_starts_from_a_snapshot_and_the_caller_stays_as_it_is() {
    let f = busy_caller();
    let before = CheckoutSnapshot::exact(&f.repo);
    let task = f.create_with(carry());

    assert_eq!(CheckoutSnapshot::exact(&f.repo), before);
    assert_eq!(sorted(strings(&task.created["carried"])), ["a.txt", "b.txt", NEW]);
    assert_eq!(task.created["base_commit"], f.repo.rev("HEAD"));
    assert_eq!(task.rev("HEAD^"), f.repo.rev("HEAD"));
    assert_eq!([task.read("a.txt"), task.read(NEW)], ["unstaged\n", "new\n"]);
    assert!(!task.has("b.txt") && !task.has("run.log") && task.status().is_empty());
}

#[test]
fn a_clean_caller_has_nothing_to_carry() {
    let f = Fixture::new();
    let task = f.create_with(carry());
    assert_eq!(task.created["carried"], json!([]));
    assert_eq!(task.rev("HEAD"), f.repo.rev("HEAD"));
}

#[test]
fn the_checks_of_collect_apply() {
    let stopped_merge =
        "git switch -qc rival; echo 1 > a.txt; git commit -qam 1; git switch -q main; echo 2 > a.txt; git commit -qam 2
        git merge rival || git branch -D rival";
    for (script, code) in [("echo A=1 > .env", "collect_refused"), (stopped_merge, "operation_in_progress")] {
        let f = Fixture::new();
        f.repo.sh(script);
        let before = CheckoutSnapshot::exact(&f.repo);
        f.refused("worktree_create", carry(), code);
        assert_eq!(CheckoutSnapshot::exact(&f.repo), before);
        f.assert_no_task_left();
    }
}

#[test]
fn untracked_instruction_files_are_copied_and_not_carried() {
    let f = busy_caller();
    f.repo.write("AGENTS.md", "rules");
    let task = f.create_with(carry());
    assert_eq!((task.read("AGENTS.md"), task.show("HEAD", "AGENTS.md")), ("rules".to_owned(), None));
}

#[test]
fn the_steps_in_the_merge_result_take_the_branch() {
    let f = busy_caller();
    let task = f.create_with(carry());
    task.write("a.txt", "finished\n");
    let merged = f.merge_with(&task, json!({"cleanup": true}), "succeeded");
    assert_eq!(sorted(strings(&merged["carried"])), ["a.txt", "b.txt", NEW]);
    assert!(!f.repo.try_git(&["merge", &task.integration]).status.success(), "git refuses without the steps");

    take_the_branch(&f, &merged);
    assert_eq!([f.repo.read("a.txt"), f.repo.read(NEW), f.repo.read("run.log")], ["finished\n", "new\n", "1\n"]);
    assert!(!f.repo.has("b.txt") && f.repo.status().is_empty());
}

#[test]
fn the_steps_lose_nothing_that_the_user_wrote_after_the_snapshot() {
    let f = busy_caller();
    let task = f.create_with(carry());
    let merged = f.merge(&task, "succeeded");
    f.repo.write("other.txt", "unrelated\n").write("later.txt", "later\n").write("a.txt", "newer than the snapshot\n");

    take_the_branch(&f, &merged);
    assert_eq!([f.repo.read("other.txt"), f.repo.read("later.txt")], ["unrelated\n", "later\n"]);
    let versions = [Some(f.repo.read("a.txt")), f.repo.show("stash", "a.txt")];
    assert!(versions.contains(&Some("newer than the snapshot\n".into())), "{versions:?}");
}

#[test]
fn two_tasks_that_carry_the_same_work_both_land() {
    let f = busy_caller();
    let tasks = ["one", "two"].map(|name| f.create_with(json!({"task": name, "carry_changes": true})));
    for task in &tasks {
        task.write(&task.id, "work");
        f.merge(task, "succeeded");
    }
    f.assert_integrated(&tasks[0], "a.txt", "unstaged\n");
}
