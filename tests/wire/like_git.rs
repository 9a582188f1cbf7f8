//! Merges that libraries get wrong must end as `git merge` ends.

use crate::fixture::*;

const TOP: &str = "printf 'top\\n2\\n3\\n4\\n5\\n' > lines";
const BOTTOM: &str = "printf '1\\n2\\n3\\n4\\nbottom\\n' > lines";

/// Checks the forecast, the verdict and the tree against a plain `git merge` of the same two commits.
#[track_caller]
fn assert_like_git(setup: &str, first: &str, second: &str, state: &str) {
    let f = Fixture::new();
    f.repo.write("lines", "1\n2\n3\n4\n5\n").write("old/one", "one\n").write("old/two", "two\n").sh(setup);
    f.repo.commit("Base");
    let task = f.diverge(first, second);
    let commit = task.commit("Second");
    f.repo.git(&["worktree", "add", "-q", "--detach", "../reference", &task.integration]);
    let reference = f.world.at("reference");
    let is_clean = reference.try_git(&["merge", "--no-ff", &commit]).status.success();
    assert_eq!(is_clean, state == "succeeded", "git itself disagrees with this test");
    let conflicts = reference.lines(&["diff", "--name-only", "--diff-filter=U"]);

    assert_eq!(strings(&f.status(&task)["forecast"]["conflicts"]), conflicts);
    let result = f.merge(&task, state);
    if is_clean {
        assert_eq!(f.repo.rev(&format!("{}^{{tree}}", task.integration)), reference.rev("HEAD^{tree}"));
    } else {
        assert_eq!(strings(&result["conflict_files"]), conflicts);
        assert_eq!(f.scene_of(&result).status(), reference.status());
    }
}

#[test]
fn edits_to_different_lines() {
    assert_like_git("", TOP, BOTTOM, "succeeded");
}

#[test]
fn a_rename_and_an_edit() {
    assert_like_git("", "mv lines renamed", BOTTOM, "succeeded");
}

#[test]
fn a_file_added_to_a_renamed_folder() {
    assert_like_git("", "mv old new", "echo 3 > old/three", "conflicted");
}

#[test]
fn a_file_added_to_a_renamed_folder_when_git_is_told_to_follow() {
    assert_like_git("git config merge.directoryRenames true", "mv old new", "echo 3 > old/three", "succeeded");
}

#[test]
fn the_same_file_added_with_two_modes() {
    assert_like_git("", "echo x > new", "echo x > new; chmod +x new", "conflicted");
}

#[test]
fn a_merge_driver_that_refuses() {
    let setup = "git config merge.no.driver false; echo 'lines merge=no' > .gitattributes";
    assert_like_git(setup, TOP, BOTTOM, "conflicted");
}

#[test]
fn a_merge_driver_that_resolves() {
    let setup = "git config merge.both.driver 'cat %B >> %A'; echo 'a.txt merge=both' > .gitattributes";
    assert_like_git(setup, "echo first > a.txt", "echo second > a.txt", "succeeded");
}

#[test]
fn a_union_attribute_that_only_the_integration_branch_has() {
    let first = "echo 'a.txt merge=union' > .gitattributes; echo first > a.txt";
    assert_like_git("", first, "echo second > a.txt", "succeeded");
}

#[test]
fn a_no_merge_attribute_that_only_the_integration_branch_has() {
    assert_like_git("", &format!("echo 'lines -merge' > .gitattributes; {TOP}"), BOTTOM, "conflicted");
}

#[test]
fn a_union_attribute_that_only_the_task_has() {
    let second = "echo 'a.txt merge=union' > .gitattributes; echo second > a.txt";
    assert_like_git("", "echo first > a.txt", second, "conflicted");
}

#[test]
fn the_users_merge_preferences_do_not_change_the_shape_of_a_merge() {
    let f = Fixture::new();
    f.repo.sh("git config merge.ff only; git config merge.autoStash true; git config commit.cleanup strip");
    let Conflict { task, job, scene, tip } = f.conflict();
    scene.write("a.txt", "both\n");
    f.queue("resolve", &job, "succeeded");
    assert_eq!(f.repo.lines(&["rev-parse", &format!("{}^@", task.integration)]), [tip, task.rev("HEAD")]);
}

#[test]
fn unrelated_histories_are_not_merged() {
    let f = Fixture::new();
    let first = f.landed("first");
    let task = f.create("t");
    task.sh("git reset -q --hard $(git commit-tree -m Unrelated HEAD^{tree}); echo x > x");
    assert_mentions(f.merge_error(&task), &["unrelated"]);
    assert_eq!(f.steps(&first).len(), 1);
    assert_eq!(f.list()["scenes"], json!([]));
}
