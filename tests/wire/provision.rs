//! What a new worktree gets besides its commit: copies, submodules and `setupCommand`.

use std::os::unix::fs::MetadataExt;

use crate::fixture::*;

fn repo_including() -> Repo {
    let repo = repo_ignoring(".env*\ndeps/\n*.log\n");
    repo.write(".worktreeinclude", "# Comment\r\n.env*\r\n!.env.production\r\ndeps/\r\nuntracked.txt\r\nb.txt\r\n")
        .commit("Include");
    repo.write(".env", "A=1");
    repo
}

#[test]
fn only_ignored_files_that_match_are_copied() {
    let f = Fixture::on(repo_including());
    f.repo.script("deps/tool/run", "true");
    f.repo.write("web/.env.local", "B=1").write(".env.production", "no").write("run.log", "no");
    f.repo.write("untracked.txt", "no").write("b.txt", "uncommitted\n");
    f.repo.sh("chmod 600 .env; ln -s tool/run deps/link; ln -s \"$HOME\" deps/outside");

    let task = f.create("t");
    assert_mentions(&task.created["copied"], &[".env", "web/.env.local", "deps"]);
    for file in [".env", "web/.env.local", "deps/tool/run"] {
        let (source, copy) = (f.repo.join(file).metadata().unwrap(), task.join(file).metadata().unwrap());
        assert_eq!((task.read(file), copy.mode(), copy.nlink()), (f.repo.read(file), source.mode(), 1), "{file}");
    }
    assert_eq!(task.join("deps/link").read_link().unwrap().to_str(), Some("tool/run"));
    assert!(task.join("deps/outside").is_symlink());
    assert!(!task.has(".env.production") && !task.has("run.log") && !task.has("untracked.txt"));
    assert_eq!(task.read("b.txt"), "b\n");
}

#[test]
fn instruction_files_are_copied_unasked_and_never_collected() {
    let f = Fixture::on(repo_ignoring("*.local.md\n"));
    let files = ["AGENTS.local.md", "AGENTS.md", "CLAUDE.local.md", "CLAUDE.md"];
    for file in files {
        f.repo.write(file, file);
    }
    let task = f.create("t");
    assert_eq!(sorted(strings(&task.created["copied"])), files);
    assert!(files.iter().all(|file| task.read(file) == *file));
    assert_fields(&f.status(&task), json!({"dirty": false, "changes": []}));
    assert_eq!(f.row(&task)["dirty"], false);

    task.write("t.txt", "t");
    assert_fields(&f.merge(&task, "succeeded"), json!({"collected": ["t.txt"], "left_out": []}));
    assert_eq!(f.cleanup(&task)["saved"], json!([]));
}

#[test]
fn a_changed_copy_is_left_out_and_the_result_says_so() {
    let f = Fixture::on(repo_including());
    f.repo.write("AGENTS.md", "rules");
    let task = f.working("t");
    task.write(".env", "A=2").write("AGENTS.md", "new rules").write(".gitignore", "");

    let result = f.merge(&task, "succeeded");
    assert_eq!(sorted(strings(&result["left_out"])), [".env", "AGENTS.md"]);
    assert_mentions(&result["text"], &[".env", "AGENTS.md"]);
    assert_eq!((f.integrated(&task, ".env"), f.integrated(&task, "AGENTS.md")), (None, None));
    assert_eq!(f.repo.read(".env"), "A=1");
    assert_eq!(sorted(strings(&f.cleanup(&task)["saved"])), [".env", "AGENTS.md"]);
}

#[test]
fn a_copy_never_replaces_a_file_of_the_base_or_goes_through_its_links() {
    let f = Fixture::on(repo_including());
    let outside = f.world.at("outside");
    outside.write("kept", "");
    f.repo.sh("git switch -qc other; echo tracked > .env; ln -s \"$HOME/../outside\" deps; git add -f .env deps
        git commit -qm Other; git switch -q main; echo A=1 > .env; mkdir deps; echo 1 > deps/file");
    let task = f.create_with(json!({"task": "t", "base_ref": "other"}));
    assert_eq!(task.read(".env"), "tracked\n");
    assert!(!outside.has("file"));
}

#[test]
fn submodules_are_filled_from_local_objects() {
    let f = Fixture::new();
    let library = f.world.repo("outer");
    add_submodule(&library);
    f.repo.sh("git='git -c protocol.file.allow=always'; $git submodule -q add ../outer outer; $git submodule -q add ../library unused
        $git submodule -q update --init --recursive; git commit -qm Submodules; git submodule -q deinit unused
        rm -rf ../outer ../library");
    let before = CheckoutSnapshot::exact(&f.world.at("app/outer"));

    let task = f.create("t");
    assert_eq!([task.read("outer/a.txt"), task.read("outer/lib/a.txt")], ["a\n", "a\n"]);
    assert_eq!(task.git(&["-C", "outer", "rev-parse", "HEAD"]), f.repo.rev("HEAD:outer"));
    assert!(!task.has("unused/a.txt") && task.status().is_empty());
    f.merge(&task, "no_changes");
    f.cleanup(&task);
    assert_eq!(CheckoutSnapshot::exact(&f.world.at("app/outer")), before);
}

#[test]
fn setup_runs_last_in_the_worktree_with_the_tasks_environment() {
    let command = r#"echo to stdout; cat; printf '%s\n' "$DSH_WORKTREE_ID" "$DSH_WORKTREE_PATH" "$DSH_WORKTREE_SOURCE" "$DSH_WORKTREE_PORT_BASE" "$(cat .env)" > setup.log"#;
    let f = Fixture::with_commands(repo_including(), json!({"setupCommand": command}));
    let task = f.create("$(touch injected)");
    let (path, source, port) = (task.path.display(), f.repo.path.display(), &task.created["port_base"]);
    assert_eq!(task.read("setup.log"), format!("{}\n{path}\n{source}\n{port}\nA=1\n", task.id));
    assert!(!task.has("injected"));

    let other = f.world.repo("other");
    assert!(!f.create_with(json!({"task": "t", "caller": {"cwd": other.path}})).has("setup.log"));
}

#[test]
fn no_two_live_tasks_share_a_port_base() {
    let f = Fixture::new();
    let other = f.world.daemon(&f.world.repo("other"));
    let (merged, removed) = (f.landed("merged"), f.create("removed"));
    f.cleanup(&removed);
    let requests = ["a", "b", "c"]
        .map(|name| [&f.daemon, &other].map(|daemon| (daemon, daemon.send("worktree_create", json!({"task": name})))));
    let mut results: Vec<_> = requests.into_iter().flatten().map(|(daemon, id)| daemon.wait(id).unwrap()).collect();
    results.extend([merged.created, f.restore(&removed.id).created]);

    let ports = sorted(results.iter().map(|created| created["port_base"].as_u64().unwrap()).collect());
    assert!(ports.windows(2).all(|pair| pair[1] - pair[0] >= 10), "{ports:?}");
    assert!(ports[0] >= 1024 && ports[7] < 65_000, "{ports:?}");
}

#[test]
fn a_failed_setup_gives_the_end_of_its_output_and_keeps_the_worktree() {
    let command = "echo half > half; seq 100000; echo 'cannot' 'install' >&2; exit 3";
    let f = Fixture::with_commands(new_repo(), json!({"setupCommand": command}));
    let error = f.refused("worktree_create", json!({"task": "t"}), "setup_failed");
    assert_mentions(&error.message, &["cannot install", "100000", text(&error.data["worktree_id"])]);
    assert!(error.message.len() < 10_000);
    assert!(f.repo.read(text(&error.data["log_path"])).contains("1\n2\n3\n"));
    assert_eq!(f.world.at(text(&error.data["path"])).read("half"), "half\n");
    assert_eq!(f.list()["worktrees"][0]["id"], error.data["worktree_id"]);
}

#[test]
fn a_setup_that_passes_its_timeout_is_ended_with_its_children() {
    let repo = new_repo();
    let barrier = Barrier::closed(&repo.world);
    let commands = json!({"setupCommand": format!("{} & wait", barrier.program), "commandTimeoutMs": 1500});
    let f = Fixture::with_commands(repo, commands);
    let error = f.refused("worktree_create", json!({"task": "t"}), "setup_failed");
    assert_mentions(error.message, &["commandTimeoutMs"]);
    barrier.await_all_killed();
}

#[test]
fn a_process_that_setup_leaves_behind_does_not_hold_the_create() {
    let repo = new_repo();
    let barrier = Barrier::closed(&repo.world);
    let f = Fixture::with_commands(repo, json!({"setupCommand": format!("{} & touch done", barrier.program)}));
    assert!(f.create("t").has("done"));
}
