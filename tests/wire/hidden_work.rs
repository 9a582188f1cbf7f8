//! Work that `git status` does not show and `git worktree remove` would destroy.

use crate::fixture::*;

fn collect_garbage(repo: &Repo) {
    repo.sh("git reflog expire --expire=now --all; git gc -q --prune=now");
}

#[test]
fn ignored_files_are_named_as_saved_and_come_back() {
    let mut f = Fixture::on(repo_ignoring(".env\n*.db\n"));
    let task = f.working("t");
    task.write(".env", "A=1").write("notes.db", "notes");
    f.merge(&task, "succeeded");

    let result = f.ok("worktree_cleanup", task.named());
    assert_eq!(sorted(strings(&result["removed"][0]["saved"])), [".env", "notes.db"]);
    assert_mentions(&result["text"], &[".env", "notes.db", "restore", &task.id]);
    f.daemon.restart();
    let restored = f.restore(&task.id);
    assert_eq!([restored.read(".env"), restored.read("notes.db"), restored.read("t.txt")], ["A=1", "notes", "t"]);
}

#[test]
fn commits_off_the_branch_are_unmerged_and_survive_force_and_gc() {
    let commit = "echo 1 > precious; git add precious; git commit -qm Precious; git rev-parse HEAD";
    let hiding_places = [
        format!("git switch -q --detach; {commit}"),
        format!("git commit -q --allow-empty -m Pick; ! git rebase -q --keep-empty --exec false HEAD^ >&2; {commit}"),
        format!("git switch -q --detach; {commit}; git update-ref refs/worktree/keep HEAD; git switch -q -"),
        format!("{commit}; git switch -q --detach main"),
    ];
    for script in hiding_places {
        case(&script);
        let f = Fixture::new();
        let task = f.create("t");
        let precious = task.sh(&script);
        f.refused("worktree_cleanup", task.named(), "unmerged_work");

        assert_eq!(f.force_cleanup(&task)["rescue_ref"], format!("refs/dsh-wt/rescue/{}", task.id));
        collect_garbage(&f.repo);
        assert_eq!(f.repo.show(&precious, "precious").as_deref(), Some("1\n"));
    }
}

#[test]
fn a_paused_rebase_comes_back_and_can_go_on() {
    let f = Fixture::new();
    let task = f.working("t");
    task.commit("One");
    task.write("two.txt", "2").commit("Two");
    task.sh("! git rebase -q --exec 'test -e two.txt' main");
    f.force_cleanup(&task);
    collect_garbage(&f.repo);

    let restored = f.restore(&task.id);
    restored.git(&["rebase", "--continue"]);
    assert_eq!(restored.lines(&["log", "--format=%s", "main.."]), ["Two", "One"]);
}

#[test]
fn a_commit_in_a_submodule_or_an_ignored_clone_is_unmerged_and_survives_force() {
    let places = [
        ("lib", "true"),
        ("ignored/clone", "git clone -q \"$HOME/../library\" ignored/clone"),
        ("node_modules/linked", "git init -q node_modules/linked"),
    ];
    for (folder, prepare) in places {
        case(folder);
        let mut f = Fixture::on(repo_ignoring("ignored/\nnode_modules/\n"));
        add_submodule(&f.repo);
        let task = f.landed("t");
        task.sh(prepare);
        let precious = f.world.at(task.join(folder)).write("precious", "1").commit("Precious");
        assert_mentions(f.refused("worktree_cleanup", task.named(), "unmerged_work").message, &[folder]);

        f.force_cleanup(&task);
        f.daemon.restart();
        collect_garbage(&f.repo);
        let inner = f.world.at(f.restore(&task.id).join(folder));
        assert_eq!(inner.rev("HEAD"), precious);
        assert_eq!(inner.show("HEAD", "precious").unwrap(), "1");
    }
}

#[test]
fn a_submodule_commit_that_only_the_task_has_is_unmerged_even_when_its_pointer_landed() {
    let f = Fixture::new();
    let source = add_submodule(&f.repo);
    let task = f.create("t");
    let precious = f.world.at(task.join("lib")).write("precious", "1").commit("Precious");
    f.merge(&task, "succeeded");
    assert_eq!(f.repo.rev(&format!("{}:lib", task.integration)), precious);
    assert_eq!(source.show(&precious, "precious"), None);
    f.refused("worktree_cleanup", task.named(), "unmerged_work");
}

#[test]
fn a_clean_submodule_needs_no_force() {
    let f = Fixture::new();
    let source = add_submodule(&f.repo);
    let task = f.landed("t");
    assert_eq!(task.read("lib/a.txt"), "a\n");
    assert_eq!(f.cleanup(&task)["merged"], true);
    assert!(source.status().is_empty());
    assert_eq!(f.restore(&task.id).read("lib/a.txt"), "a\n");
}

#[test]
fn edits_that_git_is_told_to_overlook_are_not_lost() {
    let cases = [
        ("git update-index --assume-unchanged a.txt", "a.txt"),
        ("git update-index --skip-worktree a.txt", "a.txt"),
        ("git config status.showUntrackedFiles no", "untracked"),
        (
            "git update-index --add --cacheinfo 160000,$(git rev-parse HEAD),lib; mkdir lib; git commit -qm Gitlink",
            "lib/file",
        ),
    ];
    for (hide, file) in cases {
        case(hide);
        let mut f = Fixture::new();
        let task = f.working("t");
        task.sh(hide);
        f.merge(&task, "succeeded");
        task.write(file, "precious");

        match f.call("worktree_cleanup", task.named()) {
            Ok(result) => assert_mentions(&result["removed"][0]["saved"], &[file.split('/').next().unwrap()]),
            Err(error) => {
                assert_eq!(error.code, "unmerged_work");
                f.force_cleanup(&task);
            }
        }
        f.daemon.restart();
        assert_eq!(f.restore(&task.id).read(file), "precious");
    }
}

#[test]
fn a_merge_in_progress_with_a_clean_index_is_unmerged() {
    let f = Fixture::new();
    let task = f.create("t");
    task.sh("git merge -q --no-ff --no-commit $(git commit-tree -p HEAD -m Other HEAD^{tree})");
    assert!(task.status().is_empty());
    f.refused("worktree_cleanup", task.named(), "unmerged_work");
}

#[test]
fn a_task_that_git_cannot_read_counts_as_unmerged_and_is_kept_whole_by_force() {
    let damages = [
        "git config filter.broken.clean false; git config filter.broken.required true; echo '* filter=broken' > .gitattributes",
        r#"echo garbage > "$(git rev-parse --git-path index)""#,
        r#"rm "$(git rev-parse --git-path index)""#,
        r#"echo garbage > "$(git rev-parse --git-path HEAD)""#,
    ];
    for damage in damages {
        case(damage);
        let mut f = Fixture::new();
        let task = f.working("t");
        let commit = task.commit("Work");
        f.merge(&task, "succeeded");
        task.write("a.txt", "z\n").write("untracked", "precious").sh(damage);
        assert!(f.call("worktree_cleanup", task.named()).is_err());
        assert_eq!(f.row(&task)["dirty"], true);

        assert_eq!(f.force_cleanup(&task)["merged"], false);
        assert!(!task.path.exists());
        f.daemon.restart();
        let restored = f.restore(&task.id);
        assert_eq!([restored.read("a.txt"), restored.read("untracked")], ["z\n", "precious"]);
        assert_eq!(f.repo.rev(&restored.branch), commit);
    }
}
