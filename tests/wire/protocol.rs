//! The transport: the handshake, notifications and the limits on messages.

use crate::fixture::*;

#[track_caller]
fn assert_still_serving(f: &Fixture) {
    assert_eq!(f.list()["repo_root"], json!(f.repo.path));
}

#[track_caller]
fn assert_memory_stayed_below(f: &Fixture, megabytes: u64) {
    let Ok(status) = std::fs::read_to_string(format!("/proc/{}/status", f.pid())) else {
        return skip("peak memory is read from /proc");
    };
    let peak = status.lines().find_map(|line| line.strip_prefix("VmHWM:")).unwrap();
    let kilobytes: u64 = peak.trim().trim_end_matches(" kB").parse().unwrap();
    assert!(kilobytes < megabytes * 1024, "the daemon used {kilobytes} kB");
}

#[test]
fn initialize_comes_first_and_describes_the_daemon() {
    let repo = new_repo();
    let daemon = repo.world.launch(&repo).spawn();
    daemon.refused("worktree_list", json!({}), "not_initialized");

    let hello = daemon.initialize().unwrap();
    assert_fields(
        &hello,
        json!({
            "version": env!("CARGO_PKG_VERSION"), "protocol": 1,
            "state_path": repo.world.state_path(), "log_path": repo.world.log_path(),
        }),
    );
    let (major, minor) = repo.world.git_version();
    assert_mentions(&hello["git_version"], &[&format!("{major}.{minor}")]);
    assert_mentions(daemon.refused("worktree_push", json!({}), "method_not_found").message, &["worktree_push"]);
    assert!(daemon.close().success());
}

#[test]
fn an_old_or_missing_git_is_reported_at_the_start() {
    let repo = new_repo();
    let bin = repo.world.at("bin");
    let start = || repo.world.launch(&repo).env("PATH", &bin.path).spawn().initialize().unwrap_err();
    assert_mentions(start().message, &["git", "PATH"]);

    bin.script("git", "echo git version 2.38.1");
    let error = start();
    assert_eq!(error.code, "unsupported_git");
    assert_mentions(error.message, &["2.38.1", "2.39"]);
}

#[test]
fn changes_by_any_process_are_announced_on_request() {
    let f = Fixture::new();
    let listener = f.world.launch(&f.repo).spawn();
    listener.wait(listener.send_bare("initialize", json!({"config": {}, "notify": true}))).unwrap();
    f.create("t");
    assert_eq!(listener.wait_notification()["method"], "worktrees/changed");
}

#[test]
fn a_line_that_is_not_a_request_gets_an_error_and_the_next_one_works() {
    let f = Fixture::new();
    let deep = "[".repeat(10_000) + &"]".repeat(10_000);
    for line in [b"{\"jsonrpc\": \"2.0\", \"id\"".as_slice(), b"hello", b"\xff\xfe\0", deep.as_bytes()] {
        f.send_raw(&[line, b"\n"].concat());
        assert_eq!(f.wait_without_id().unwrap_err().code, "parse_error");
        assert_still_serving(&f);
    }
    for line in ["42\n", "[]\n", "{}\n"] {
        f.send_raw(line.as_bytes());
        assert!(f.wait_without_id().is_err(), "{line}");
    }
    assert_still_serving(&f);
}

#[test]
fn a_request_may_have_a_text_id_arrive_in_pieces_and_end_in_crlf() {
    let f = Fixture::new();
    let caller = json!({"session_id": "s1", "cwd": f.repo.path});
    let request = json!({"jsonrpc": "2.0", "id": "first", "method": "worktree_create", "params": {"task": "修复", "caller": caller}});
    for byte in format!("{request}\r\n").bytes() {
        f.send_raw(&[byte]);
    }
    assert_eq!(f.wait_without_id().unwrap()["task"], "修复");
}

#[test]
fn a_huge_line_is_refused_without_being_held_in_memory() {
    let f = Fixture::new();
    let megabyte = vec![b'x'; 1 << 20];
    for _ in 0..100 {
        f.send_raw(&megabyte);
    }
    f.send_raw(b"\n");
    let error = f.wait_without_id().unwrap_err();
    assert_eq!(error.code, "message_too_large");
    assert_mentions(error.message, &["4 MiB"]);
    assert_still_serving(&f);
    assert_memory_stayed_below(&f, 70);
}

#[test]
fn a_line_just_within_the_limit_is_served() {
    let f = Fixture::new();
    let task = f.working("t");
    let message = format!("Subject\n\n{}The end", "A line of explanation.\n".repeat(50_000));
    // The request's own line starts with this padding.
    f.send_raw(&vec![b' '; (4 << 20) - 1_201_000]);
    f.merge_with(&task, json!({"message": message}), "succeeded");
    assert!(f.repo.git(&["log", "--format=%B", &task.integration]).contains(&message));
}

#[test]
fn a_flood_is_refused_beyond_the_limit_and_every_request_is_answered() {
    let f = Fixture::new();
    let Conflict { job, .. } = f.conflict();
    let queued = f.merge(&f.working("waiting"), "queued");
    // These cannot finish while the conflict stands, so exactly the first 256 are in flight.
    let requests: Vec<_> = (0..10_000).map(|_| f.send("job_wait", json!({"job_id": queued["job_id"]}))).collect();
    for &id in &requests[256..] {
        assert_eq!(f.wait(id).unwrap_err().code, "too_many_requests");
    }
    f.cancel(requests[0]);
    assert_eq!(f.wait(requests[0]).unwrap_err().code, "cancelled");

    f.queue("cancel", &job, "cancelled");
    for &id in &requests[1..256] {
        assert_eq!(f.wait(id).unwrap()["state"], "succeeded");
    }
    assert_still_serving(&f);
    assert_memory_stayed_below(&f, 200);
}
