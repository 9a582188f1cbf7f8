//! Which repositories a caller may reach, and what a read-only caller may do.

use crate::fixture::*;

fn create_in(path: impl AsRef<std::path::Path>) -> Value {
    json!({"task": "t", "repo_path": path.as_ref()})
}

/// One call of each kind that changes something, aimed at the conflicted task and at a removed one.
fn changing_calls(f: &Fixture, conflict: &Conflict) -> Vec<(&'static str, Value)> {
    let (removed, task) = (f.working("removed"), f.working("idle"));
    f.force_cleanup(&removed);
    conflict.scene.write("a.txt", "both\n");
    let on_job = |action| ("worktree_queue", json!({"action": action, "job_id": conflict.job["job_id"]}));
    vec![
        ("worktree_create", create_in(&f.repo.path)),
        ("worktree_create", json!({"restore": removed.id})),
        ("worktree_merge", task.named()),
        ("worktree_merge", task.with(json!({"sync": true}))),
        ("worktree_cleanup", task.with(json!({"force": true, "acknowledge": true}))),
        on_job("resolve"),
        on_job("retry"),
        on_job("cancel"),
    ]
}

fn looking_calls(f: &Fixture, conflict: &Conflict) -> Vec<(&'static str, Value)> {
    let in_repo = json!({"repo_path": f.repo.path});
    vec![
        ("worktree_list", in_repo.clone()),
        ("trash_list", in_repo.clone()),
        ("checkout_changes", in_repo),
        ("worktree_queue", json!({"action": "list", "repo_path": f.repo.path})),
        ("worktree_status", conflict.task.named()),
        ("worktree_diff", conflict.task.named()),
        ("job_wait", json!({"job_id": conflict.job["job_id"]})),
    ]
}

#[test]
fn paths_outside_the_callers_reach_are_refused() {
    let f = Fixture::new();
    // Its name starts with the caller's, which a comparison of strings would admit.
    let outside = f.world.repo("app-secrets");
    f.repo.sh("ln -s ../app-secrets link");
    let paths = [
        outside.path.clone(),
        "../app-secrets".into(),
        "link".into(),
        f.repo.join("link"),
        f.repo.join("../app-secrets"),
    ];
    for path in paths {
        let error = f.refused("worktree_create", create_in(path), "repo_not_allowed");
        assert_mentions(error.message, &["allowedRoots"]);
    }
    assert_eq!(outside.branches(), ["main"]);
    f.assert_no_task_left();
}

#[test]
fn the_cwd_workspaces_and_allowed_roots_admit_what_lies_under_them() {
    let world = World::new();
    let [nested, registered, allowed] = ["cwd/nested", "workspace/repo", "allowed/repo"].map(|path| world.repo(path));
    world.at("").sh("ln -s allowed link");
    let launch = world
        .launch(&world.at("cwd"))
        .caller(json!({"workspaces": [world.root.join("gone"), world.root.join("workspace")]}));
    let daemon = launch.clone().config(json!({"allowedRoots": [world.root.join("link")]})).start();
    for (path, repo) in
        [("nested".into(), &nested), (registered.path.clone(), &registered), (allowed.path.clone(), &allowed)]
    {
        let task = daemon.create_with(create_in(path));
        assert!(repo.worktrees().contains(&task.path));
        daemon.cleanup(&task);
    }

    let strict = launch.config(json!({"requireWorkspaceRegistration": false})).start();
    for repo in [&registered, &allowed] {
        strict.refused("worktree_create", create_in(&repo.path), "repo_not_allowed");
    }
}

#[test]
fn every_call_passes_the_gate_of_the_repository_it_names() {
    let f = Fixture::new();
    let conflict = f.conflict();
    let mut calls = [changing_calls(&f, &conflict), looking_calls(&f, &conflict)].concat();
    calls.push(("lease_acquire", conflict.task.with(json!({"holder": "child"}))));
    let stranger = f.world.daemon(&f.world.repo("other"));
    let before = Footprint::of(&f.repo);

    for (method, params) in calls {
        stranger.refused(method, params, "repo_not_allowed");
    }
    assert_eq!(stranger.ok("worktree_cleanup", json!({"merged": true}))["removed"], json!([]));
    assert_eq!(stranger.jobs(), json!([]));
    assert_eq!(stranger.ok("trash_list", json!({}))["entries"], json!([]));
    assert_eq!(Footprint::of(&f.repo), before);
}

#[test]
fn a_caller_in_any_of_the_repositorys_worktrees_passes() {
    let f = Fixture::new();
    f.repo.write("src/file", "").commit("Folder");
    f.repo.sh("git worktree add -q -b side ../linked");
    let (task, sibling) = (f.create("t"), f.create("sibling"));
    for cwd in [f.repo.join("src"), f.world.root.join("linked"), task.path.clone(), sibling.join("src")] {
        assert_eq!(f.ok("worktree_status", task.with(json!({"caller": {"cwd": cwd}})))["id"], task.id);
    }
}

#[test]
fn a_dot_git_file_that_merely_points_at_a_repository_does_not_open_it() {
    let f = Fixture::new();
    let task = f.create("t");
    let pretender = f.world.at("pretender");
    pretender.write(".git", format!("gitdir: {}\n", f.repo.join(".git").display()));
    f.refused("worktree_cleanup", task.with(json!({"caller": {"cwd": pretender.path}})), "repo_not_allowed");
    assert!(task.has("a.txt"));
}

#[test]
fn a_read_only_caller_may_only_look() {
    let f = Fixture::new();
    let conflict = f.conflict();
    let mut changing = changing_calls(&f, &conflict);
    changing.push(("worktree_cleanup", json!({"merged": true})));
    let reader = f.world.launch(&f.repo).caller(json!({"read_only": true})).start();
    let before = Footprint::of(&f.repo);

    for (method, params) in changing {
        reader.refused(method, params, "read_only");
    }
    for (method, params) in looking_calls(&f, &conflict) {
        assert!(reader.ok(method, params)["text"].is_string(), "{method}");
    }
    assert_eq!(Footprint::of(&f.repo), before);
}

#[test]
fn an_agent_that_moves_its_cwd_reaches_no_further_than_from_where_it_started() {
    let f = Fixture::new();
    let (task, outside) = (f.create("t"), f.world.repo("outside"));
    let moved_to = |cwd: &Repo| json!({"task": "u", "caller": {"start_dir": f.repo.path, "cwd": cwd.path}});
    f.refused("worktree_create", moved_to(&outside), "repo_not_allowed");
    assert_eq!(outside.branches(), ["main"]);

    let head = task.commit("In the task");
    assert_eq!(f.create_with(moved_to(&task)).rev("HEAD"), head);
}
