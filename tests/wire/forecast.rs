//! The forecast in `worktree_status`.

use crate::fixture::*;

fn conflicts(f: &Fixture, task: &Task) -> Value {
    f.status(task)["forecast"]["conflicts"].take()
}

fn overlaps(f: &Fixture, task: &Task) -> Vec<(String, Value)> {
    let pair = |row: &Value| (text(&row["worktree_id"]).to_owned(), row["files"].clone());
    let pairs = |list: &Value| rows(list).iter().map(pair).collect::<Vec<_>>();
    let in_status = pairs(&f.status(task)["forecast"]["overlaps"]);
    assert_eq!(pairs(&f.row(task)["overlaps"]), in_status);
    in_status
}

#[test]
fn conflicts_count_committed_uncommitted_and_untracked_work() {
    let f = Fixture::new();
    let task = f.diverge("for file in a.txt b.txt new same; do echo first > $file; done", "echo first > same");
    assert_eq!(conflicts(&f, &task), json!([]));

    task.sh("echo second > a.txt; git commit -qam Second; rm b.txt; echo second > new");
    assert_eq!(conflicts(&f, &task), json!(["a.txt", "b.txt", "new"]));
    assert_mentions(&f.status(&task)["text"], &["conflict"]);

    task.write("a.txt", "first\n");
    assert_eq!(conflicts(&f, &task), json!(["b.txt", "new"]));
    assert_eq!(f.merge(&task, "conflicted")["conflict_files"], json!(["b.txt", "new"]));
}

#[test]
fn overlaps_name_the_live_tasks_of_the_same_branch() {
    let f = Fixture::new();
    let task = f.editing("t", "a.txt", "mine\n");
    task.commit("Mine");
    task.write("new/file", "mine\n");
    f.working("apart");
    f.create_with(json!({"task": "t", "caller": {"session_id": "s2"}})).write("a.txt", "another branch\n");
    assert_eq!(overlaps(&f, &task), []);

    let other = f.editing("other", "new/file", "theirs\n");
    other.commit("Theirs");
    other.sh("rm a.txt");
    let files = json!(["a.txt", "new/file"]);
    assert_eq!(overlaps(&f, &task), [(other.id.clone(), files.clone())]);
    assert_eq!(overlaps(&f, &other), [(task.id.clone(), files.clone())]);
    assert_eq!(conflicts(&f, &task), json!([]));

    f.merge(&other, "succeeded");
    assert_eq!(overlaps(&f, &task), []);
    assert_eq!(conflicts(&f, &task), files);
}

#[test]
fn copies_and_synced_work_are_no_overlap() {
    let f = Fixture::new();
    f.repo.write("AGENTS.md", "rules");
    let tasks = [f.working("one"), f.working("two")];
    f.landed("shared");
    for task in &tasks {
        f.merge_with(task, json!({"sync": true}), "succeeded");
    }
    assert_eq!(overlaps(&f, &tasks[0]), []);
}

#[test]
fn the_forecast_changes_no_index_ref_or_file() {
    let f = Fixture::new();
    let other = f.editing("other", "a.txt", "other\n");
    let task = f.diverge("echo first > a.txt", "echo staged > a.txt; git add a.txt; echo second > a.txt; echo 1 > new");
    let look = || {
        (
            CheckoutSnapshot::of(&task),
            CheckoutSnapshot::of(&other),
            CheckoutSnapshot::exact(&f.repo),
            Footprint::of(&f.repo),
        )
    };
    let before = look();
    assert_eq!(conflicts(&f, &task), json!(["a.txt"]));
    assert_eq!(overlaps(&f, &task).len(), 1);
    assert_eq!(look(), before);
}
