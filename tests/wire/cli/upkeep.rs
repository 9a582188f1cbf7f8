//! `doctor` and `log`.

use std::fs::{self, File};
use std::process::Child;

use super::*;

struct KilledOnDrop(Child);

impl Drop for KilledOnDrop {
    fn drop(&mut self) {
        let _ = self.0.kill().and_then(|()| self.0.wait());
    }
}

#[test]
fn doctor_passes_a_sound_home_and_warns_of_an_orphan() {
    let repo = new_repo();
    assert_mentions(run(&repo, &["doctor"], 0).stdout, &["git", "home", "configuration", "state"]);
    let task = create(&repo, &["t"]);
    fs::rename(&task.path, repo.world.root.join("away")).unwrap();
    let report = run_json(&repo, &["doctor"], 0);
    assert_mentions(&row_with(&report["checks"], "status", "warning")["detail"], &["orphaned", &task.id]);
}

#[test]
fn doctor_fails_and_names_what_is_wrong() {
    let faults = [
        ("echo 'maxWorktree = 1' > config.toml", "configuration", "maxWorktrees"),
        (r#"echo '{"format": "dsh-worktrees", "version": 99}' > state.json"#, "state", "99"),
        ("touch ../worktrees", "configuration", "dsh/worktrees"),
        ("printf '#!/bin/sh\\necho git version 2.30.0' > ~/git; chmod +x ~/git", "git", "2.39"),
    ];
    for (fault, check, detail) in faults {
        case(fault);
        let world = World::new();
        let folder = world.at(world.state_folder());
        fs::create_dir_all(&folder.path).unwrap();
        folder.sh(fault);
        let path = format!("{}:{}", world.home.display(), std::env::var("PATH").unwrap());

        let printed = run_command(command(&folder, &["doctor", "--json"]).env("PATH", path), 1);
        let report: Value = serde_json::from_str(&printed.stdout).unwrap();
        let failed = row_with(&report["checks"], "status", "error");
        assert_eq!(failed["name"], check);
        assert_mentions(&failed["detail"], &[detail]);
    }
}

#[test]
fn log_prints_the_last_lines() {
    let repo = new_repo();
    assert_eq!(run(&repo, &["log"], 0).stdout, "");
    repo.write(repo.world.log_path(), "one\ntwo\nthree\n");
    assert_eq!(run(&repo, &["log", "-n", "2"], 0).stdout, "two\nthree\n");
}

#[test]
fn log_follows_across_a_rotation() {
    let f = Fixture::new();
    f.create("before");
    let output = File::create(f.world.home.join("followed")).unwrap();
    let _follower = KilledOnDrop(command(&f.repo, &["log", "-f"]).stdout(output).spawn().unwrap());
    let count = |task: &str| f.world.at("home").read("followed").matches(&format!("task={task} ")).count();
    wait_until("the old lines are printed", || count("before") == 1);

    f.create("just-before");
    fs::rename(f.world.log_path(), f.world.root.join("rotated")).unwrap();
    f.create("after");
    wait_until("the new file is followed", || count("after") == 1);
    assert_eq!((count("before"), count("just-before")), (1, 1));
}
