//! Long-lived worktrees, their notes, and the daemon's half of the session tools.

use std::path::Path;

use crate::fixture::*;

fn fork(f: &Fixture, name: &str) -> Repo {
    f.world.at(text(&f.ok("project_fork", json!({"name": name}))["path"]))
}

fn tree_row(f: &Fixture, path: &Path) -> Value {
    row_with(&f.ok("project_tree", json!({}))["projects"][0]["worktrees"], "path", path.to_str().unwrap()).clone()
}

#[test]
fn a_fork_is_provisioned_like_a_task_and_keeps_its_lineage() {
    let repo = repo_ignoring(".env");
    repo.write(".env", "PORT=1\n").write(".worktreeinclude", ".env\n");
    let mut f = Fixture::with_commands(repo, json!({"setupCommand": "echo $DSH_WORKTREE_PORT_BASE > port"}));
    let task = f.create("task");
    let made = f.ok("project_fork", json!({"name": "feature/登录", "title": "Login"}));

    let forked = f.world.at(f.repo.join(".worktree/feature/登录"));
    assert_fields(&made, json!({"path": forked.path, "branch": "feature/登录", "base_commit": f.repo.rev("HEAD")}));
    assert_eq!(column(&made["steps"], "step"), ["worktree", "gitignore", "provision", "lineage"]);
    assert_eq!(forked.read(".env"), "PORT=1\n");
    let ports = [&task.checkout, &forked, &fork(&f, "second"), &f.create("later").checkout].map(|at| at.read("port"));
    assert_eq!(ports.iter().collect::<std::collections::HashSet<_>>().len(), 4, "{ports:?}");
    assert_eq!(f.repo.read(".gitignore"), ".env\n.worktree/\n");

    f.daemon.restart();
    let row = tree_row(&f, &forked.path);
    assert_fields(&row, json!({"title": "Login", "branch": "feature/登录", "main": false}));
    assert_fields(&row["lineage"], json!({"repo_root": f.repo.path, "session_id": "s1"}));
}

#[test]
fn gitignore_is_left_alone_when_it_need_not_change() {
    let f = Fixture::new();
    f.ok("project_fork", json!({"name": "elsewhere", "worktreePath": "trees/elsewhere"}));
    f.repo.write(".git/info/exclude", "/.worktree/\n");
    fork(&f, "ignored");
    assert!(!f.repo.has(".gitignore"));
}

#[test]
fn links_in_the_repository_are_not_written_through() {
    let f = Fixture::new();
    f.repo.sh("mkdir ../outside; echo mine > ../outside/file; ln -s ../outside/file .gitignore");
    let made = f.ok("project_fork", json!({"name": "one"}));
    assert_mentions(&row_with(&made["steps"], "step", "gitignore")["problem"], &["link"]);
    assert_eq!(f.repo.read("../outside/file"), "mine\n");

    f.repo.sh("mv .worktree old; ln -s ../outside .worktree");
    f.refused("project_fork", json!({"name": "two"}), "repo_not_allowed");
}

#[test]
fn a_failure_after_the_checkout_keeps_the_worktree() {
    let f = Fixture::with_commands(new_repo(), json!({"setupCommand": "echo no network; exit 3"}));
    let made = f.ok("project_fork", json!({"name": "kept"}));
    assert_mentions(&made["text"], &["FAILED, and the worktree is kept", "no network", "lineage: done"]);
    assert_eq!(f.repo.read(".worktree/kept/a.txt"), "a\n");
}

#[test]
fn a_refused_or_failed_fork_leaves_nothing() {
    let f = Fixture::new();
    f.repo.write("full/file", "mine\n").sh("git branch taken");
    let refusals = [
        (json!({"name": "taken"}), "branch_exists"),
        (json!({"name": "taken/below"}), "branch_exists"),
        (json!({"name": "../up"}), "bad_ref"),
        (json!({"name": "--force"}), "bad_ref"),
        (json!({"name": "dsh-wt/s1/mine"}), "bad_ref"),
        (json!({"name": "new", "baseRef": "nowhere"}), "bad_ref"),
        (json!({"name": "new", "worktreePath": "full"}), "path_exists"),
        (json!({"name": "new", "worktreePath": ".git/hooks/new"}), "invalid_params"),
        (json!({"name": "new", "worktreePath": "../outside"}), "repo_not_allowed"),
        (json!({"name": "new", "title": "two\nlines"}), "invalid_params"),
        (json!({"name": "new", "titel": "typo"}), "invalid_params"),
    ];
    for (arguments, code) in refusals {
        case(&arguments);
        f.refused("project_fork", arguments, code);
    }
    f.repo.sh("git config filter.bad.smudge false; git config filter.bad.required true");
    f.repo.write(".git/info/attributes", "* filter=bad\n");
    f.refused("project_fork", json!({"name": "new"}), "git_failed");

    assert_eq!(f.repo.branches(), ["main", "taken"]);
    assert_eq!(f.repo.worktrees().len(), 1);
    assert_eq!(f.repo.read("full/file"), "mine\n");
    assert!(!f.repo.has(".gitignore") && !f.repo.has(".worktree"));
}

#[test]
fn of_two_forks_racing_for_one_folder_one_wins_whole() {
    let f = Fixture::new();
    let requests = ["one", "two"].map(|name| f.send("project_fork", json!({"name": name, "worktreePath": "shared"})));
    let made: Vec<Value> = requests.into_iter().filter_map(|id| f.wait(id).ok()).collect();
    assert_eq!(made.len(), 1);
    assert_eq!(f.world.at(f.repo.join("shared")).git(&["branch", "--show-current"]), text(&made[0]["branch"]));
    assert_eq!(f.repo.branches().len(), 2);
}

#[test]
fn worktree_add_takes_an_existing_branch_that_is_free() {
    let f = Fixture::new();
    f.repo.sh("git branch old; mkdir empty");
    let add = |path, branch| json!({"path": path, "branch": branch, "createBranch": false});
    f.ok("worktree_add", add("empty", "old"));
    assert_eq!(f.world.at(f.repo.join("empty")).git(&["branch", "--show-current"]), "old");
    assert_mentions(f.refused("worktree_add", add("again", "old"), "branch_in_use").message, &["empty"]);
    f.refused("worktree_add", add("other", "missing"), "bad_ref");
    f.refused("worktree_add", add("../outside", "old"), "repo_not_allowed");
}

#[test]
fn removal_needs_force_for_uncommitted_work_and_can_be_undone() {
    let f = Fixture::new();
    let forked = fork(&f, "feature");
    let commit = forked.write("b.txt", "b\n").commit("Add b");
    forked.write("draft.txt", "draft\n");
    let refusal = f.refused("worktree_remove", json!({"path": forked.path}), "unmerged_work");
    assert_eq!(refusal.data["files"], json!(["draft.txt"]));

    let removed = f.ok("worktree_remove", json!({"path": forked.path, "force": true}));
    assert!(!forked.path.exists());
    assert_eq!(f.repo.worktrees().len(), 1);
    assert_eq!(f.repo.rev("feature"), commit);

    f.ok("worktree_create", json!({"restore": removed["restore_id"]}));
    assert_eq!(forked.read("draft.txt"), "draft\n");
    assert_eq!(tree_row(&f, &forked.path)["branch"], "feature");
}

#[test]
fn removal_spares_what_is_not_its_to_take() {
    let f = Fixture::new();
    let task = f.create("task");
    let remove = |path: &Path, code| f.refused("worktree_remove", json!({"path": path, "force": true}), code).message;
    assert_mentions(remove(&task.path, "invalid_params"), &["worktree_cleanup", &task.id]);
    assert_mentions(remove(&f.repo.path, "invalid_params"), &["main checkout"]);

    f.repo.sh(
        "git worktree add -q ../outside; git worktree add -q --lock locked; git worktree add -q outer; mkdir outer/sub",
    );
    f.repo.sh("git worktree add -q outer/inner; git worktree add -q --detach loose");
    remove(&f.world.root.join("outside"), "repo_not_allowed");
    remove(&f.repo.join("outer/sub"), "not_found");
    assert_mentions(remove(&f.repo.join("locked"), "task_busy"), &["git worktree unlock"]);
    assert_mentions(remove(&f.repo.join("outer"), "invalid_params"), &["inner"]);

    f.world.at(f.repo.join("loose")).write("b.txt", "b\n").commit("On no branch");
    let refusal = f.refused("worktree_remove", json!({"path": "loose"}), "unmerged_work");
    assert_mentions(&refusal.data["commits"], &["On no branch"]);
    assert_eq!(f.repo.worktrees().len(), 7);
}

#[test]
fn the_tree_groups_workspaces_by_repository() {
    let repo = new_repo();
    repo.sh("git remote add origin https://user:secret@example.invalid/acme/app.git/; git worktree add -q ../by-hand");
    repo.sh("mkdir web ../plain");
    let [by_hand, plain, web] = ["by-hand", "plain", "app/web"].map(|name| repo.world.root.join(name));
    let daemon = repo.world.launch(&repo).caller(json!({"workspaces": [by_hand, plain, web]})).start();
    daemon.create("not a row");

    let tree = daemon.ok("project_tree", json!({}));
    assert_eq!(rows(&tree["projects"]).len(), 1);
    let project = &tree["projects"][0];
    assert_fields(project, json!({"name": "app", "origin": "acme/app", "root": repo.path}));
    assert_eq!(column(&project["worktrees"], "branch"), ["main", "main", "by-hand"]);
    assert_fields(&project["worktrees"][1], json!({"path": web, "subfolder": "web", "main": false}));
    assert_eq!(tree["others"], json!([{"path": plain}]));
    assert_mentions(&daemon.ok("project_overview", json!({}))["text"], &["acme/app", "by-hand", "not a row", "plain"]);
}

#[test]
fn notes_are_set_field_by_field_and_go_with_the_record() {
    let f = Fixture::new();
    f.repo.sh("git worktree add -q ../by-hand");
    let path = f.world.root.join("by-hand");
    f.ok("workspace_note", json!({"path": path, "title": "Title", "color": "red", "note": "Line one\nLine two"}));
    f.ok("workspace_note", json!({"path": path, "title": "", "icon": "code"}));
    assert_fields(
        &tree_row(&f, &path),
        json!({"title": null, "icon": "code", "color": "red", "note": "Line one\nLine two"}),
    );

    f.refused("workspace_note", json!({"path": path, "color": "url(x)"}), "invalid_params");
    f.refused("workspace_note", json!({"path": path, "notes": "typo"}), "invalid_params");
    f.refused("workspace_note", json!({"path": f.world.home, "note": "x"}), "repo_not_allowed");

    f.ok("workspace_forget", json!({"path": path}));
    assert_fields(&tree_row(&f, &path), json!({"hidden": true, "note": null}));
    assert!(path.join("a.txt").exists());
}

#[test]
fn a_read_only_caller_may_only_look() {
    let repo = new_repo();
    let daemon = repo.world.launch(&repo).caller(json!({"read_only": true})).start();
    let changes = [
        ("project_fork", json!({"name": "new"})),
        ("worktree_add", json!({"path": "new", "branch": "new"})),
        ("worktree_remove", json!({"path": "new"})),
        ("workspace_note", json!({"path": repo.path, "note": "x"})),
        ("workspace_forget", json!({"path": repo.path})),
        ("session_fork", json!({"sourceSessionId": "s0"})),
    ];
    for (method, arguments) in changes {
        daemon.refused(method, arguments, "read_only");
    }
    assert_eq!(daemon.ok("repo_info", json!({}))["local"], json!({"main": repo.path}));
}

#[test]
fn session_arguments_get_defaults_or_a_reason() {
    let f = Fixture::new();
    assert_fields(&f.ok("session_list", json!({})), json!({"limit": 20}));
    assert_fields(&f.ok("session_read", json!({"sessionId": "s0"})), json!({"mode": "tail", "maxChars": 12_000}));
    let refusals = [
        ("session_list", json!({"limit": 0})),
        ("session_list", json!({"limit": 100_000})),
        ("session_read", json!({"sessionId": "s0", "maxChars": 10_000_000})),
        ("session_fork", json!({"sourceSessionId": "s0", "mode": "focus", "summary": " "})),
        ("session_fork", json!({"sourceSessionId": "s0", "mode": "focus", "summary": "x", "boundary": 3})),
        ("session_fork", json!({"sourceSessionId": "s0", "newSessionId": "../up"})),
        ("session_fork", json!({"sourceSessionId": "s0", "cwd": "missing"})),
    ];
    for (method, arguments) in refusals {
        case(&arguments);
        f.refused(method, arguments, "invalid_params");
    }
}
