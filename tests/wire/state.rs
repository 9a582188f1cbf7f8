//! The state file: damaged, from the future, unwritable, and long in use.

use std::fs;
use std::path::Path;

use crate::fixture::*;

/// Runs the daemon after `mount`, in a mount namespace of its own. That needs no root, and leaves nothing mounted.
pub fn launch_after_mount(repo: &Repo, mount: &str, folder: &Path) -> Option<Launch> {
    fs::create_dir_all(folder).unwrap();
    let script = format!("{mount} \"$0\" \"$0\" && exec \"$@\"");
    let wrapper = ["unshare", "--map-root-user", "--mount", "sh", "-c", &script, folder.to_str().unwrap()];
    can_run(&[&wrapper[..], &["true"]].concat()).then(|| repo.world.launch(repo).under(&wrapper))
}

#[test]
fn a_damaged_state_is_set_aside_and_the_tasks_are_rebuilt_from_git() {
    let damages: [fn(Vec<u8>) -> Vec<u8>; 4] = [
        |whole| whole[..whole.len() / 2].to_vec(),
        |_| Vec::new(),
        |_| br#"{"version": 7, "name": "another program"}"#.to_vec(),
        |_| b"SQLite format 3\0\xff".to_vec(),
    ];
    for (number, damage) in damages.into_iter().enumerate() {
        case(number);
        let mut f = Fixture::new();
        let (landed, working) = (f.landed("landed"), f.working("Fix login"));
        f.close();
        let damaged = damage(fs::read(f.world.state_path()).unwrap());
        fs::write(f.world.state_path(), &damaged).unwrap();
        f.daemon.restart();

        let list = f.list();
        assert_eq!(sorted(column(&list["worktrees"], "branch")), sorted(vec![&landed.branch, &working.branch]));
        let row = row_with(&list["worktrees"], "branch", &working.branch);
        assert_fields(row, json!({"path": working.path, "dirty": true}));
        let merged = f.ok("worktree_merge", json!({"worktree_id": row["id"]}));
        assert_eq!(merged["state"], "succeeded");
        assert_eq!(f.repo.files(&landed.integration), ["Fix login.txt", "a.txt", "b.txt", "landed.txt"]);

        let mut aside = files_under(&f.world.state_folder());
        aside.retain(|path| path.to_str().unwrap().contains("state.json.corrupt-2"));
        assert_eq!(aside.iter().map(|path| fs::read(path).unwrap()).collect::<Vec<_>>(), [damaged]);
        assert_mentions(f.world.log(), &["state.json.corrupt-"]);
    }
}

#[test]
fn a_newer_format_is_refused_and_left_alone() {
    let f = Fixture::new();
    let newer = r#"{"format": "dsh-worktrees", "version": 2, "tasks": {"a new": "shape"}}"#;
    let folder = f.world.at(f.world.state_folder());
    folder.write("state.json", newer);

    f.refused("worktree_create", json!({"task": "t"}), "state_too_new");
    let fresh = f.world.launch(&f.repo).spawn();
    let error = fresh.initialize().and_then(|_| fresh.call("worktree_list", json!({}))).unwrap_err();
    assert_eq!(error.code, "state_too_new");
    assert_eq!(folder.read("state.json"), newer);
    assert_eq!(f.repo.branches(), ["main"]);
}

#[test]
fn a_full_disk_gives_a_clear_error_and_leaves_the_old_state_whole() {
    let repo = new_repo();
    let Some(launch) = launch_after_mount(&repo, "mount -t tmpfs -o size=512k", &repo.world.state_folder()) else {
        return;
    };
    let f = Fixture { daemon: launch.start(), repo };
    let task = f.working("t");
    let disk = f.world.at(format!("/proc/{}/root{}", f.pid(), f.world.state_folder().display()));
    let before = disk.read("state.json");
    fs::write(disk.join("filler"), vec![1; 1 << 20]).unwrap_err();

    let calls = [
        ("worktree_create", json!({"task": "u"})),
        ("worktree_merge", task.named()),
        ("worktree_cleanup", task.with(json!({"force": true, "acknowledge": true}))),
    ];
    for (method, params) in calls {
        assert_mentions(f.refused(method, params, "io_error").message, &["No space left", "dsh-worktrees"]);
        assert_eq!(disk.read("state.json"), before);
    }
    assert_eq!(f.repo.branches(), [&task.branch, "main"]);
    assert_eq!(column(&f.list()["worktrees"], "id"), [&task.id]);

    fs::remove_file(disk.join("filler")).unwrap();
    f.merge(&task, "succeeded");
    f.assert_integrated(&task, "t.txt", "t");
}

#[test]
fn a_read_only_state_folder_gives_a_clear_error_and_changes_nothing() {
    let f = Fixture::new();
    f.working("t");
    f.close();
    let Some(launch) = launch_after_mount(&f.repo, "mount --bind -o ro", &f.world.state_folder()) else { return };
    let before = Footprint::of(&f.repo);

    let daemon = launch.spawn();
    let error = daemon.initialize().and_then(|_| daemon.call("worktree_create", json!({"task": "u"}))).unwrap_err();
    assert_eq!(error.code, "io_error");
    assert_mentions(error.message, &["Read-only", f.world.state_folder().to_str().unwrap()]);
    assert_eq!(Footprint::of(&f.repo), before);
}

#[test]
fn the_state_does_not_grow_with_finished_tasks() {
    let f = Fixture::with_config(json!({"retainJobHistory": 3}));
    let size_after = |tasks: std::ops::Range<u32>| {
        for number in tasks {
            f.merge_with(&f.working(&format!("t{number}")), json!({"cleanup": true}), "succeeded");
        }
        fs::metadata(f.world.state_path()).unwrap().len()
    };
    let (early, late) = (size_after(10..15), size_after(15..25));
    assert!(late < early + 100, "it grew from {early} to {late} bytes: {}", f.world.state());
    assert_eq!(rows(&f.jobs()).len(), 3);
    assert_fields(&f.world.state(), json!({"format": "dsh-worktrees", "version": 1, "tasks": []}));
}

#[test]
fn only_the_newest_200_idle_integration_branches_are_remembered() {
    let mut f = Fixture::new();
    let in_use = f.landed("t");
    f.close();
    let mut state = f.world.state();
    let records = state["integrations"].as_array_mut().unwrap();
    for number in 0..500 {
        let mut record = records[0].clone();
        record["session"] = json!(format!("past{number}"));
        record["lane"]["branch"] = json!(format!("dsh-wt/integration/past{number}"));
        records.push(record);
    }
    fs::write(f.world.state_path(), state.to_string()).unwrap();
    f.daemon.restart();

    in_use.write("more.txt", "more");
    f.merge(&in_use, "succeeded");
    let state = f.world.state();
    let sessions = column(&state["integrations"], "session");
    assert_eq!(sessions.len(), 201);
    assert!(sessions.contains(&"s1") && sessions.contains(&"past300") && !sessions.contains(&"past299"));
}

#[test]
fn trimming_the_history_keeps_unfinished_jobs_and_forgets_no_merge() {
    let f = Fixture::with_config(json!({"retainJobHistory": 1}));
    let early = f.landed("early");
    let Conflict { job, scene, .. } = f.conflict();
    for name in ["one", "two", "three"] {
        f.merge(&f.working(name), "queued");
    }
    scene.write("a.txt", "both\n");
    assert_eq!(column(&f.queue("resolve", &job, "succeeded")["released"], "state"), ["succeeded"; 3]);
    assert_eq!(f.cleanup(&early)["merged"], true);
}
