//! Committing a task's uncommitted work, and refusing to.

use std::fs::File;

use crate::fixture::*;

/// Leaves the task's branch and the branch `rival` with different commits to `a.txt`.
const RIVAL: &str = "git switch -qc rival; echo rival > a.txt; git commit -qam Rival; git switch -q -; echo mine > a.txt; git commit -qam Mine";

// In two pieces, so that scanners do not take this file for a key.
const PRIVATE_KEY: &str = concat!("-----BEGIN OPENSSH ", "PRIVATE KEY-----\nAAAA\n");

fn write_huge(task: &Task, file: &str) {
    File::create(task.join(file)).unwrap().set_len(51 << 20).unwrap();
}

#[test]
fn every_kind_of_change_is_collected_as_git_add_would() {
    let repo = repo_ignoring("*.log\nbuild/\n");
    repo.write("folder/file", "x").write("gone", "x").commit("More");
    let f = Fixture::on(repo);
    let task = f.create("t");
    task.sh("echo staged > a.txt; git add a.txt; echo final > a.txt; chmod +x b.txt; rm gone; ln -s a.txt link
        rm -r folder; echo now a file > folder; echo x > debug.log; echo x > forced.log; git add -f forced.log
        mkdir -p sub/build; printf '!keep.log\\n!build/\\n' > sub/.gitignore; echo x > sub/keep.log; echo x > sub/build/x");
    let expected = task.sh(r#"cp "$(git rev-parse --git-path index)" "$HOME/index"; export GIT_INDEX_FILE="$HOME/index"; git add -A; git write-tree"#);

    f.merge(&task, "succeeded");
    assert_eq!(f.repo.rev(&format!("{}^{{tree}}", task.integration)), expected);
    assert!(task.status().is_empty());
}

#[test]
fn excluded_paths_stay_in_the_task() {
    let f = Fixture::new();
    let task = f.working("t");
    task.sh("echo edited > a.txt; mkdir scratch; echo 1 > scratch/x; echo 1 > staged; git add staged");
    let result = f.merge_with(&task, json!({"exclude": ["a.txt", "scratch", "staged"]}), "succeeded");
    assert_eq!(strings(&result["collected"]), ["t.txt"]);
    assert_eq!(f.repo.files(&task.integration), ["a.txt", "b.txt", "t.txt"]);
    f.assert_integrated(&task, "a.txt", "a\n");
    assert_eq!(task.sh("cat a.txt scratch/x staged"), "edited\n1\n1");
}

#[test]
fn without_auto_collect_only_commits_merge() {
    let f = Fixture::with_config(json!({"autoCollect": false}));
    let task = f.working("t");
    let error = f.refused("worktree_merge", task.named(), "dirty_not_collected");
    assert_mentions(error.message, &["t.txt"]);
    assert_eq!(task.status(), ["?? t.txt"]);
    task.commit("Work");
    f.merge(&task, "succeeded");
}

#[test]
fn risky_new_paths_are_refused_each_by_name_with_the_index_as_it_was() {
    let f = Fixture::new();
    let task = f.working("t");
    f.world.repo(task.join("vendor/cloned"));
    f.world.empty_repo(task.join("unborn"), &[]).write("file", "x");
    task.write("web/node_modules/left-pad/index.js", "x").write(".env", "A=1").write("config/.env.production", "A=1");
    task.write("id_ed25519", PRIVATE_KEY).write("deploy.pem", PRIVATE_KEY);
    task.sh("ln -s \"$HOME\" absolute; ln -s ../../elsewhere relative; echo staged > a.txt; git add a.txt config");
    write_huge(&task, "huge.bin");
    let look = || task.sh("git ls-files --stage; git rev-parse HEAD");
    let before = look();

    let message = f.refused("worktree_merge", task.named(), "collect_refused").message;
    let risky = [
        "vendor/cloned",
        "unborn",
        "web/node_modules",
        ".env",
        "config/.env.production",
        "id_ed25519",
        "deploy.pem",
        "absolute",
        "relative",
        "huge.bin",
    ];
    assert_mentions(&message, &risky);
    assert!(message.find("exclude").unwrap() < message.find("accept").unwrap(), "{message}");
    assert_eq!(look(), before);
    assert!(f.steps(&task).is_empty());

    f.merge_with(&task, json!({"exclude": risky}), "succeeded");
    assert_eq!(f.repo.files(&task.integration), ["a.txt", "b.txt", "t.txt"]);
}

#[test]
fn accept_commits_only_the_paths_it_names() {
    let f = Fixture::new();
    let task = f.editing("t", ".env", "A=1");
    task.write("node_modules/x/index.js", "x");
    let error = f.refused("worktree_merge", task.with(json!({"accept": [".env"]})), "collect_refused");
    assert_mentions(error.message, &["node_modules"]);

    f.merge_with(&task, json!({"accept": [".env", "node_modules"]}), "succeeded");
    f.assert_integrated(&task, ".env", "A=1");
    f.assert_integrated(&task, "node_modules/x/index.js", "x");
}

#[test]
fn only_new_paths_are_judged_and_by_their_size_after_filters() {
    let repo = new_repo();
    repo.git(&["config", "filter.size.clean", "wc -c | tr -d ' '"]);
    repo.write(".gitattributes", "*.big filter=size\n").write(".env", "A=1").commit("Track .env");
    let f = Fixture::on(repo);
    let task = f.editing("t", ".env", "A=2");
    task.write(".env.example", "A=").write("id_ed25519.pub", "ssh-ed25519 AAAA");
    task.sh("mkdir docs; ln -s ../a.txt docs/inside");
    write_huge(&task, "model.big");

    let result = f.merge(&task, "succeeded");
    assert_eq!(
        sorted(strings(&result["collected"])),
        [".env", ".env.example", "docs/inside", "id_ed25519.pub", "model.big"]
    );
    f.assert_integrated(&task, "model.big", "53477376\n");
}

#[test]
fn a_moved_head_is_refused_with_a_command_that_mends_it() {
    let f = Fixture::new();
    for (name, leave) in [("switched", "git switch -qc other"), ("detached", "git switch -q --detach")] {
        case(name);
        let task = f.working(name);
        task.sh(leave);
        let commit = task.commit("Elsewhere");

        let message = f.refused("worktree_merge", task.named(), "head_moved").message;
        assert_eq!(task.rev("HEAD"), commit);
        let command = message.split('`').find(|part| part.starts_with("git "));
        task.sh(command.unwrap_or_else(|| panic!("no command in: {message}")));
        f.merge(&task, "succeeded");
        f.assert_integrated(&task, &format!("{name}.txt"), name);
    }
}

#[test]
fn a_stopped_operation_is_neither_committed_nor_aborted() {
    let operations =
        ["merge rival", "rebase rival", "rebase --apply rival", "cherry-pick rival", "revert --no-edit rival"];
    for operation in operations {
        case(operation);
        let f = Fixture::new();
        let task = f.create("t");
        task.sh(&format!("{RIVAL}; ! git {operation}"));
        let before = CheckoutSnapshot::of(&task);

        for arguments in [json!({}), json!({"sync": true})] {
            f.refused("worktree_merge", task.with(arguments), "operation_in_progress");
        }
        assert_eq!(CheckoutSnapshot::of(&task), before);
        assert!(f.steps(&task).is_empty());
        task.git(&[operation.split(' ').next().unwrap(), "--abort"]);
    }
}

#[test]
fn markers_left_by_a_stash_pop_are_not_committed() {
    let f = Fixture::new();
    let task = f.create("t");
    task.sh("echo stashed > a.txt; git stash -q; echo mine > a.txt; git commit -qam Mine; ! git stash pop");
    let error = f.call("worktree_merge", task.named()).unwrap_err();
    assert!(["operation_in_progress", "unresolved_conflicts"].contains(&&*error.code), "{error:?}");
    assert_eq!(task.status(), ["UU a.txt"]);
}

#[test]
fn stashed_work_is_named_by_merge_and_cleanup() {
    let f = Fixture::new();
    let task = f.editing("t", "a.txt", "stashed\n");
    task.git(&["stash", "-q"]);
    f.repo.sh("echo theirs > b.txt; git stash -q");

    let merged = f.merge(&task, "no_changes");
    let cleaned = f.ok("worktree_cleanup", task.named());
    for (stashes, result) in [(&merged["stashes"], &merged), (&cleaned["removed"][0]["stashes"], &cleaned)] {
        assert_eq!(rows(stashes).len(), 1, "{result:#}");
        assert_mentions(&result["text"], &["stash@{1}"]);
    }
    assert_eq!(f.repo.show("stash@{1}", "a.txt").unwrap(), "stashed\n");
}

#[test]
fn edits_are_collected_under_ignore_stat() {
    let f = Fixture::new();
    f.repo.git(&["config", "core.ignoreStat", "true"]);
    let task = f.editing("t", "a.txt", "edited\n");
    f.merge(&task, "succeeded");
    f.assert_integrated(&task, "a.txt", "edited\n");
}

#[test]
fn many_files_are_collected_as_git_would_add_them() {
    let repo = new_repo();
    repo.write(".gitattributes", "*.txt text\n").commit("Attributes");
    let f = Fixture::on(repo);
    let task = f.create("t");
    for number in 0..300 {
        task.write(format!("{}/{number}.txt", number % 7), format!("converted {number}\r\n"));
        task.write(format!("{}/{number}.raw", number % 7), format!("as it is {}\r\n", number % 200));
    }
    assert_eq!(f.merge(&task, "succeeded")["collected_total"], 600);
    f.assert_integrated(&task, "5/299.txt", "converted 299\n");
    f.assert_integrated(&task, "5/299.raw", "as it is 99\r\n");
    task.sh("git read-tree --empty; git add -A");
    assert_eq!(task.git(&["write-tree"]), f.repo.rev(&format!("{}^{{tree}}", task.integration)));
    f.repo.git(&["fsck", "--strict"]);
}
