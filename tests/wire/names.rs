//! Awkward names of tasks, sessions, folders and files.

use std::collections::HashSet;

use crate::fixture::*;

#[test]
fn every_task_name_gets_its_own_valid_branch_and_folder() {
    let f = Fixture::with_config(json!({"maxWorktrees": 99}));
    let (long, longer) = ("修".repeat(200), "修".repeat(199) + "复");
    let names = [
        "修复登录",
        "修复支付",
        "Fix login bug",
        "-x",
        "a..b",
        "x.lock",
        "../up",
        "a/b",
        "a-b",
        "a",
        "Fix",
        "fix",
        &long,
        &longer,
        ".",
        "..",
        ".git",
        "@{-1}",
        "HEAD",
        "$(touch made)",
        "*?[~^:\\",
        "🙂",
    ];
    let (mut branches, mut folders) = (HashSet::new(), HashSet::new());
    for name in names {
        case(name);
        let task = f.create(name);
        assert_eq!(task.git(&["symbolic-ref", "HEAD"]), format!("refs/heads/{}", task.branch));
        assert!(task.branch.starts_with("dsh-wt/s1/"));
        assert_eq!(task.path.canonicalize().unwrap().ancestors().nth(3).unwrap(), f.world.worktree_root());
        // They must differ on a file system that ignores case, too.
        assert!(branches.insert(task.branch.to_lowercase()));
        assert!(folders.insert(task.path.to_str().unwrap().to_lowercase()));
    }
    assert!(branches.contains("dsh-wt/s1/修复登录") && branches.contains("dsh-wt/s1/修复支付"));
    assert_eq!(sorted(column(&f.list()["worktrees"], "task")), sorted(names.to_vec()));
}

#[test]
fn every_session_id_gets_its_own_branches() {
    let f = Fixture::new();
    let long = "session-0f8fad5b-d9cb-469f-a165-70867728950".to_owned();
    let sessions = ["s1", "integration", "S1", "../x", "a/b", "a b", ".spares", &(long.clone() + "e"), &(long + "f")];
    let mut integration_branches = HashSet::new();
    for session in sessions {
        case(session);
        // `dsh-wt/integration/s1` is what this task would be called in the session `integration`.
        let task = f.create_with(json!({"task": "s1", "caller": {"session_id": session}}));
        assert_eq!(task.path.canonicalize().unwrap().ancestors().nth(3).unwrap(), f.world.worktree_root());
        task.write("session", session);
        f.merge(&task, "succeeded");
        f.assert_integrated(&task, "session", session);
        assert_eq!(f.steps(&task).len(), 1);
        assert!(integration_branches.insert(task.integration.to_lowercase()));
    }
}

#[test]
fn a_branch_in_the_way_is_avoided_or_named_and_never_reset() {
    let in_the_way =
        ["dsh-wt", "dsh-wt/s1", "dsh-wt/s1/t", "dsh-wt/s1/t/deeper", "dsh-wt/integration", "dsh-wt/integration/s1"];
    for branch in in_the_way {
        case(branch);
        let f = Fixture::new();
        let theirs = f.repo.git(&["commit-tree", "-p", "HEAD", "-m", "Theirs", "HEAD^{tree}"]);
        f.repo.git(&["branch", branch, &theirs]);
        match f.call("worktree_create", json!({"task": "t"})) {
            Ok(created) => {
                let task = f.task_from(created);
                task.write("t.txt", "t");
                f.merge(&task, "succeeded");
                f.assert_integrated(&task, "t.txt", "t");
            }
            Err(error) => {
                assert_mentions(error.message, &[branch]);
                assert_eq!(f.repo.branches(), [branch, "main"]);
                assert_eq!(f.repo.worktrees().len(), 1);
            }
        }
        assert_eq!(f.repo.rev(branch), theirs);
    }
}

#[test]
fn a_name_is_free_again_while_its_kept_branch_stays_put() {
    let f = Fixture::new();
    let old = f.landed("t");
    let kept = old.rev("HEAD");
    f.ok("worktree_cleanup", old.with(json!({"keep_branch": true})));

    let new = f.create("t");
    assert_ne!(new.branch, old.branch);
    assert_eq!(new.rev("HEAD"), f.repo.rev("main"));
    assert_eq!(f.repo.rev(&old.branch), kept);
}

#[test]
fn awkward_file_names_merge_from_awkward_folders() {
    let world = World::new();
    let root = world.root.join("work trees\n修");
    let f = Fixture::configured(world.repo("my app\n'x'"), json!({"worktreeRoot": root}));
    let names =
        ["with space", "new\nline", "*", ":(top)colon", "a:b", "-rf", "quote\"'", "back\\slash", "文件", "$(id)"];
    let task = f.create("t");
    for name in names {
        task.write(name, name);
    }
    assert_eq!(sorted(column(&f.status(&task)["changes"], "path")), sorted(names.to_vec()));

    let result = f.merge_with(&task, json!({"cleanup": true}), "succeeded");
    assert_eq!(sorted(strings(&result["collected"])), sorted(names.to_vec()));
    for name in names {
        f.assert_integrated(&task, name, name);
    }
    assert!(task.path.starts_with(root) && !task.path.exists());
}

#[test]
fn a_star_in_exclude_is_a_file_name() {
    let f = Fixture::new();
    let task = f.working("t");
    task.write("*", "star");
    f.merge_with(&task, json!({"exclude": ["*"]}), "succeeded");
    assert_eq!(f.repo.files(&task.integration), ["a.txt", "b.txt", "t.txt"]);
}

#[test]
fn awkward_file_names_conflict_and_resolve() {
    let f = Fixture::new();
    let write = |side| format!("for name in '*' ':!x' 'new\nline'; do echo {side} > \"$name\"; done");
    let Conflict { task, job, scene, .. } = f.conflict_between(&write("first"), &write("second"));
    assert_eq!(sorted(strings(&job["conflict_files"])), ["*", ":!x", "new\nline"]);
    scene.sh(&write("both"));
    f.queue("resolve", &job, "succeeded");
    f.assert_integrated(&task, "new\nline", "both\n");
}

// Other systems refuse such names.
#[cfg(target_os = "linux")]
#[test]
fn names_that_are_not_utf8_merge_and_are_shown_as_git_quotes_them() {
    let f = Fixture::new();
    let task = f.create("t");
    task.sh(r#"echo 1 > "$(printf 'caf\351')"; echo 2 > "$(printf 'out\377')""#);
    let (kept, excluded) = (r#""caf\351""#, r#""out\377""#);
    assert_eq!(column(&f.status(&task)["changes"], "path"), [kept, excluded]);

    let result = f.merge_with(&task, json!({"exclude": [excluded]}), "succeeded");
    assert_eq!(strings(&result["collected"]), [kept]);
    assert_eq!(f.repo.files(&task.integration), ["a.txt", "b.txt", kept]);
    assert!(std::fs::read_to_string(f.world.log_path()).is_ok(), "the log is UTF-8");
}
