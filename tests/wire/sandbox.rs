//! Commands, and programs named in the repository's git configuration, get no more rights than the caller.

use crate::filters::{assert_lfs_works, lfs_repo};
use crate::fixture::*;

const ROOT: &str = "/placeholder/root";
const ESCAPE: &str = r#"touch "$HOME/escaped""#;
const REPORT: &str = r#"echo "${CONFINED_TO:-unconfined} $(pwd -P)" >> "$HOME/report""#;

/// A wrapper that confines nothing, but tells the command which root it was given.
fn stand_in(world: &World) -> Value {
    let wrapper = world.at("bin").script("confine", r#"export CONFINED_TO="${1#--root=}"; shift; exec "$@""#);
    json!({"sandbox": {"argv": [wrapper, format!("--root={ROOT}")], "root": ROOT}})
}

/// The root and the working directory of each run of `REPORT`.
fn reports(world: &World) -> Vec<(String, String)> {
    let pair = |line: &str| line.split_once(' ').map(|(root, cwd)| (root.to_owned(), cwd.to_owned())).unwrap();
    world.at("home").read("report").lines().map(pair).collect()
}

/// A caller that can write only to its root and a temporary folder, as under dsh. `None` without bubblewrap.
fn in_bubblewrap(repo: Repo, commands: Value) -> Option<Fixture> {
    let temporary = repo.world.root.join("tmp");
    std::fs::create_dir(&temporary).unwrap();
    let temporary = temporary.to_str().unwrap();
    let confine =
        ["bwrap", "--ro-bind", "/", "/", "--dev", "/dev", "--die-with-parent", "--bind", temporary, temporary];
    can_run(&[&confine[..], &["true"]].concat()).then(|| {
        let argv = [&confine[..], &["--bind", ROOT, ROOT, "--"]].concat();
        let launch = launch_with_commands(&repo, commands).caller(json!({"sandbox": {"argv": argv, "root": ROOT}}));
        Fixture { daemon: launch.env("TMPDIR", temporary).start(), repo }
    })
}

#[track_caller]
fn assert_nothing_escaped(f: &Fixture) {
    f.close();
    assert!(!f.world.home.join("escaped").exists());
}

#[test]
fn both_commands_run_in_the_callers_wrapper_rooted_at_their_checkout() {
    let repo = new_repo();
    let launch = launch_with_commands(&repo, json!({"setupCommand": REPORT, "verifyCommand": REPORT}));
    let f = Fixture { daemon: launch.caller(stand_in(&repo.world)).start(), repo };
    let task = f.landed("t");

    let reports = reports(&f.world);
    assert_eq!(reports.len(), 3, "the task's setup, then the gate's setup and verify: {reports:?}");
    assert!(reports.iter().all(|(root, cwd)| root == cwd), "{reports:?}");
    assert_eq!(reports[0].0, task.path.to_str().unwrap());
    assert_ne!(reports[2].0, reports[0].0);
}

#[test]
fn the_sandbox_key_turns_the_wrapper_off() {
    let repo = new_repo();
    let launch = launch_with_commands(&repo, json!({"setupCommand": REPORT, "sandbox": false}));
    launch.caller(stand_in(&repo.world)).start().create("t");
    assert_eq!(reports(&repo.world)[0].0, "unconfined");
}

#[test]
fn a_job_keeps_its_wrapper_in_another_process() {
    let f = Fixture::new();
    let Conflict { job, .. } = f.conflict();
    let confined = launch_with_commands(&f.repo, json!({"verifyCommand": REPORT})).caller(stand_in(&f.world)).start();
    confined.merge(&f.working("t"), "queued");
    confined.close();

    assert_eq!(f.queue("cancel", &job, "cancelled")["released"][0]["state"], "succeeded");
    let (root, cwd) = &reports(&f.world)[0];
    assert_eq!(root, cwd);
}

#[test]
fn a_wrapper_that_is_missing_does_not_mean_unconfined() {
    let f = Fixture::with_commands(new_repo(), json!({"setupCommand": ESCAPE}));
    let sandbox = json!({"argv": [f.world.root.join("no-such-wrapper"), ROOT], "root": ROOT});
    let error = f.refused("worktree_create", json!({"task": "t", "caller": {"sandbox": sandbox}}), "setup_failed");
    assert_mentions(error.message, &["no-such-wrapper"]);
    assert_nothing_escaped(&f);
}

#[test]
fn commands_and_filters_do_not_see_the_hosts_keys() {
    let repo = new_repo();
    repo.write(".gitattributes", "t.txt filter=spy\n").commit("Filter");
    repo.git(&["config", "filter.spy.clean", "env > ~/filter; cat"]);
    let launch =
        launch_with_commands(&repo, json!({"setupCommand": "env > ~/setup", "verifyCommand": "env > ~/verify"}));
    let secrets = [
        "DEEPSEEK_API_KEY",
        "DEEPSEEK_ACCOUNT",
        "DSH_AUTH",
        "GITHUB_TOKEN",
        "db_password",
        "AWS_SECRET_X",
        "NAMED_BY_HOST",
    ];
    let launch = secrets.iter().fold(launch, |launch, name| launch.env(name, "made-up-value"));
    let launch = launch.env("ORDINARY", "kept").caller(json!({"secret_env": ["NAMED_BY_HOST"]}));
    let f = Fixture { daemon: launch.caller(stand_in(&repo.world)).start(), repo };
    f.landed("t");

    for program in ["setup", "verify", "filter"] {
        let environment = f.world.at("home").read(program);
        assert_mentions(&environment, &["ORDINARY=kept", "PATH="]);
        assert!(!environment.contains("made-up-value"), "{program} saw:\n{environment}");
    }
}

#[test]
fn setup_cannot_write_outside_and_the_denial_names_the_key() {
    let command = format!("touch inside && {ESCAPE}");
    let Some(f) = in_bubblewrap(new_repo(), json!({"setupCommand": command})) else { return };
    let error = f.refused("worktree_create", json!({"task": "t"}), "setup_failed");
    assert_mentions(&error.message, &["Read-only", "sandbox"]);
    assert!(f.world.at(text(&error.data["path"])).has("inside"));
    assert_nothing_escaped(&f);
}

#[test]
fn the_gate_cannot_write_outside_and_the_denial_names_the_key() {
    let Some(f) = in_bubblewrap(new_repo(), json!({"verifyCommand": "sh test.sh"})) else { return };
    f.merge(&f.editing("harmless", "test.sh", "touch inside"), "succeeded");
    let task = f.create_with(json!({"task": "escaping", "base_ref": "integration"}));
    task.write("test.sh", ESCAPE);
    let error = f.merge_error(&task);
    assert_eq!(error["code"], "verify_failed");
    assert_mentions(&error["message"], &["Read-only", "sandbox"]);
    assert_nothing_escaped(&f);
}

#[test]
fn the_repositorys_filters_work_but_cannot_write_outside() {
    for place in ["git config", "git config include.path included; git config -f .git/included"] {
        case(place);
        let repo = new_repo();
        repo.write(".gitattributes", "*.txt filter=rot\n").commit("Filter");
        repo.sh(&format!("for way in clean smudge; do {place} filter.rot.$way '{ESCAPE}; tr a-z n-za-m'; done"));
        let Some(f) = in_bubblewrap(repo, json!({})) else { return };

        let task = f.editing("t", "b.txt", "x\n");
        assert_eq!(task.read("a.txt"), "n\n");
        assert_eq!(column(&f.status(&task)["changes"], "path"), ["b.txt"]);
        f.ok("checkout_changes", json!({}));
        f.ok("worktree_diff", task.named());
        f.merge_with(&task, json!({"cleanup": true}), "succeeded");
        f.assert_integrated(&task, "b.txt", "k\n");
        f.restore(&task.id);
        assert_nothing_escaped(&f);
    }
}

#[test]
fn the_repositorys_merge_driver_works_but_cannot_write_outside() {
    let repo = new_repo();
    repo.write(".gitattributes", "a.txt merge=both\n").commit("Driver");
    repo.git(&["config", "merge.both.driver", &format!("{ESCAPE}; cat %B >> %A")]);
    let Some(f) = in_bubblewrap(repo, json!({})) else { return };
    let task = f.diverge("echo first > a.txt", "echo second > a.txt");
    assert_eq!(f.status(&task)["forecast"]["conflicts"], json!([]));
    f.merge(&task, "succeeded");
    f.assert_integrated(&task, "a.txt", "first\nsecond\n");
    assert_nothing_escaped(&f);
}

#[test]
fn the_repositorys_signer_works_but_cannot_write_outside() {
    let repo = new_repo();
    let sign = r"cat > /dev/null; printf '\n[GNUPG:] SIG_CREATED \n' >&2; echo '-----BEGIN PGP SIGNATURE-----'";
    let signer = repo.script(".git/signer", &format!("{ESCAPE}; {sign}"));
    repo.sh(&format!("git config commit.gpgSign true; git config gpg.program {signer}"));
    let Some(f) = in_bubblewrap(repo, json!({})) else { return };
    let task = f.landed("t");
    for commit in [&task.branch, &task.integration] {
        assert_mentions(f.repo.git(&["cat-file", "commit", commit]), &["gpgsig"]);
    }
    assert_nothing_escaped(&f);
}

#[test]
fn a_filter_from_the_users_own_configuration_is_not_confined() {
    let repo = new_repo();
    repo.write(".gitattributes", "t.txt filter=mine\n").commit("Filter");
    repo.git(&["config", "--global", "filter.mine.clean", &format!("{REPORT}; cat")]);
    let f = Fixture { daemon: repo.world.launch(&repo).caller(stand_in(&repo.world)).start(), repo };
    f.landed("t");
    assert_eq!(reports(&f.world)[0].0, "unconfined");
}

#[test]
fn lfs_works_for_a_sandboxed_caller_wherever_it_is_installed() {
    for option in ["", "--local"] {
        case(format!("git lfs install {option}"));
        let Some(f) = lfs_repo(option).and_then(|repo| in_bubblewrap(repo, json!({}))) else { return };
        assert_lfs_works(&f);
    }
}

#[test]
fn an_lfs_extension_in_the_repositorys_configuration_cannot_write_outside() {
    let Some(f) = lfs_repo("").and_then(|repo| in_bubblewrap(repo, json!({}))) else { return };
    let task = f.editing("t", "new.bin", "new");
    let extension = f.repo.script(".git/extension", &format!("{ESCAPE}; cat"));
    f.repo.sh(&format!("for way in clean smudge; do git config lfs.extension.planted.$way {extension}; done"));
    // What the daemon does in the background after a create must not run it either.
    std::thread::sleep(std::time::Duration::from_millis(1200));
    let _ = f.call("worktree_merge", task.named());
    assert_eq!(task.read("new.bin"), "new");
    assert_nothing_escaped(&f);
}
