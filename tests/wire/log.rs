//! The log that developers tail.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use crate::fixture::*;

#[track_caller]
fn the_line_with(log: &str, parts: &[&str]) -> String {
    let lines: Vec<_> = log.lines().filter(|line| parts.iter().all(|part| line.contains(part))).collect();
    assert_eq!(lines.len(), 1, "one line should have {parts:?}:\n{log}");
    lines[0].to_owned()
}

#[track_caller]
fn assert_only_whole_events(log: &str) {
    for line in log.lines() {
        assert!(line.get(..10).is_some_and(|date| date.parse::<jiff::civil::Date>().is_ok()), "no time on: {line:?}");
        assert!(!line.contains(|c: char| c.is_control() || "\u{2028}\u{202e}".contains(c)), "unsafe: {line:?}");
    }
}

#[test]
fn each_event_is_one_line_with_its_repository_task_job_outcome_and_duration() {
    let f = Fixture::new();
    let task = f.working("login");
    let job = f.merge(&task, "succeeded");
    f.cleanup(&task);
    f.refused("worktree_create", json!({"task": "other", "base_ref": "nowhere"}), "bad_ref");
    let conflict = f.conflict();
    f.close();

    let log = f.world.log();
    assert_only_whole_events(&log);
    let events = [
        vec!["create", "login"],
        vec!["merge", "login", text(&job["job_id"]), "succeeded"],
        vec!["cleanup", "login"],
        vec!["second", text(&conflict.job["job_id"]), "conflicted"],
    ];
    for event in events {
        assert_mentions(the_line_with(&log, &event), &["app", "ms"]);
    }
    the_line_with(&log, &["create", "bad_ref"]);
}

#[test]
fn git_commands_show_only_at_debug_level() {
    for (level, shown) in [("info", false), ("debug", true)] {
        let f = Fixture::with_config(json!({"logLevel": level}));
        f.landed("t");
        f.close();
        let log = f.world.log();
        assert_eq!(log.lines().any(|line| line.contains("git") && line.contains(" --")), shown, "{log}");
    }
}

#[test]
fn users_text_cannot_forge_a_line_or_send_escapes() {
    let forged = "x\n2001-01-01T00:00:00Z FORGED\r\u{1b}[2J\u{9b}31m\u{7}\u{2028}\u{202e}";
    let f = Fixture::configured(World::new().repo(forged), json!({"logLevel": "debug"}));
    let task = f.create_with(json!({"task": forged, "caller": {"session_id": forged}}));
    task.write(forged, "x");
    let merged = f.merge_with(&task, json!({"message": forged}), "succeeded");
    f.refused("worktree_status", json!({"worktree_id": forged}), "not_found");
    f.refused("worktree_create", json!({"task": "t", "base_ref": forged}), "bad_ref");
    f.refused(forged, json!({}), "method_not_found");
    for result in [merged, f.list()] {
        let shown = text(&result["text"]);
        assert!(!shown.contains(['\u{1b}', '\r']) && !shown.contains("\n2001"), "{shown:?}");
    }
    f.close();

    let log = f.world.log();
    assert_mentions(&log, &["FORGED"]);
    assert_only_whole_events(&log);
    assert!(!log.contains("\n2001"), "{log}");
}

#[test]
fn the_log_and_the_state_are_for_their_owner_only() {
    let repo = new_repo();
    let daemon = repo.world.launch(&repo).under(&["sh", "-c", "umask 0; exec \"$@\"", "sh"]).start();
    daemon.create("t");
    for path in [repo.world.log_path(), repo.world.state_path()] {
        assert_eq!(fs::metadata(&path).unwrap().permissions().mode() & 0o777, 0o600, "{}", path.display());
    }
}

#[test]
fn the_log_is_bounded_and_keeps_its_name_for_every_daemon() {
    let f = Fixture::new();
    let other = f.twin();
    f.create("before");
    let log = fs::OpenOptions::new().append(true).open(f.world.log_path()).unwrap();
    log.set_len(256 << 20).unwrap();

    f.create("rotating");
    other.create("from-other");
    f.refused("worktree_status", json!({"worktree_id": "x".repeat(1 << 20)}), "not_found");
    f.close();
    other.close();
    assert!(fs::metadata(f.world.log_path()).unwrap().len() < 100_000);
    assert_mentions(f.world.log(), &["from-other"]);
}
