//! The configuration file and the row that `initialize` carries.

use crate::fixture::*;

#[track_caller]
fn complaint(launch: Launch) -> String {
    let daemon = launch.spawn();
    let error = daemon.initialize().unwrap_err();
    assert_eq!(error.code, "invalid_config", "{error:?}");
    assert!(daemon.call("worktree_create", json!({"task": "t"})).is_err());
    assert!(!daemon.world.state_path().exists() && !daemon.world.worktree_root().exists());
    error.message
}

#[test]
fn a_bad_row_names_the_key_and_the_nearest_valid_one() {
    let repo = new_repo();
    let cases: [(Value, &[&str]); 11] = [
        (json!({"maxWorktree": 4}), &["maxWorktree", "maxWorktrees"]),
        (json!({"worktree_root": "/x"}), &["worktree_root", "worktreeRoot"]),
        (json!({"repos": {"/x": {"verifyComand": "true"}}}), &["verifyComand", "verifyCommand"]),
        (json!({"maxWorktrees": "4"}), &["maxWorktrees"]),
        (json!({"maxWorktrees": -1}), &["maxWorktrees"]),
        (json!({"gitTimeoutMs": 0}), &["gitTimeoutMs"]),
        (json!({"autoCollect": "no"}), &["autoCollect"]),
        (json!({"allowedRoots": "/x"}), &["allowedRoots"]),
        (json!({"worktreeRoot": "relative"}), &["worktreeRoot"]),
        (json!({"integrationBranches": ["release/["]}), &["integrationBranches"]),
        (json!({"logLevel": "loud"}), &["logLevel", "debug"]),
    ];
    for (config, names) in cases {
        case(&config);
        assert_mentions(complaint(repo.world.launch(&repo).config(config)), names);
    }
}

#[test]
fn a_bad_file_is_named_with_the_line_and_key() {
    let repo = new_repo();
    let cases: [(&str, &[&str]); 6] = [
        ("maxWorktree = 4", &["maxWorktree", "maxWorktrees"]),
        ("maxWorktrees = \"4\"", &["maxWorktrees"]),
        ("worktreeRoot = ~/trees", &["worktreeRoot"]),
        ("worktreeRoot = “/trees”", &["worktreeRoot"]),
        ("trashDays = 2", &["trashDays"]),
        ("daemonPath = \"/x\"", &["daemonPath"]),
    ];
    for (line, names) in cases {
        case(line);
        repo.world.save_config(format!("# Mine\r\ntrashDays = 1\r\n{line}\r\n"));
        let message = complaint(repo.world.launch(&repo));
        assert_mentions(&message, &[&["config.toml"], names].concat());
        assert!(message.contains("line 3") || message.contains("config.toml:3"), "{message}");
    }
}

#[test]
fn a_file_in_utf16_is_named_as_unreadable() {
    let repo = new_repo();
    repo.world.save_config("\u{feff}trashDays = 1\r\n".encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>());
    assert_mentions(complaint(repo.world.launch(&repo)), &["config.toml", "UTF-8"]);
}

#[test]
fn a_file_works_as_people_save_it() {
    let repo = new_repo();
    repo.world.at("home").sh("mkdir ../real; ln -s ../real trees; ln -s ../app project");
    repo.world.save_config("\u{feff}# 配置\r\nworktreeRoot = \"~/trees/\"\r\n\r\n[repos.\"~/project/\"]\r\nsetupCommand = '''\r\necho one > made\r\necho two >> made\r\n'''",
    );
    let f = Fixture::on(repo);
    let task = f.create("t");
    assert!(task.path.canonicalize().unwrap().starts_with(f.world.root.join("real")));
    assert_eq!(task.read("made"), "one\ntwo\n");
    f.merge_with(&task, json!({"cleanup": true}), "succeeded");
    assert_eq!(f.repo.worktrees().len(), 1);
}

#[test]
fn the_row_overrides_the_file_key_by_key() {
    let repo = new_repo();
    repo.world.save_config("maxWorktrees = 1\nautoCollect = false\n");
    let f = Fixture::configured(repo, json!({"maxWorktrees": 2}));
    f.create("one");
    f.refused("worktree_merge", f.working("two").named(), "dirty_not_collected");
    f.refused("worktree_create", json!({"task": "three"}), "limit_reached");
}

#[test]
fn the_home_defaults_to_dot_dsh_and_the_state_can_be_moved() {
    let repo = new_repo();
    let home = repo.world.home.clone();
    let launch = repo.world.launch(&repo).under(&["env", "-u", "DSH_HOME"]);
    let daemon = launch.config(json!({"statePath": "~/elsewhere/index.json"})).spawn();
    let paths = json!({"state_path": home.join("elsewhere/index.json"), "log_path": home.join(".dsh/dsh-worktrees/daemon.log")});
    assert_fields(&daemon.initialize().unwrap(), paths);
    let task = daemon.create("t");
    assert!(task.path.starts_with(home.join(".dsh/worktrees")));
    assert_mentions(repo.world.at(home).read("elsewhere/index.json"), &[&task.id]);
}
