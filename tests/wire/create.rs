//! `worktree_create`: where a task goes and what it starts from.

use crate::fixture::*;

#[test]
fn a_task_is_a_clean_checkout_on_its_own_branch() {
    let f = Fixture::new();
    let task = f.create("login");

    assert_fields(
        &task.created,
        json!({
            "branch": "dsh-wt/s1/login", "integration_branch": "dsh-wt/integration/s1", "task": "login",
            "base_commit": f.repo.rev("HEAD"), "repo_root": f.repo.path, "copied": [],
        }),
    );
    assert!(task.path.ends_with("s1/login"));
    assert_eq!(task.path.ancestors().nth(3).unwrap(), f.world.worktree_root());
    assert_eq!(task.git(&["branch", "--show-current"]), task.branch);
    assert_eq!(task.read("a.txt"), "a\n");
    assert!(task.status().is_empty());
    assert!(f.repo.worktrees().contains(&task.path));
    assert_eq!(f.repo.try_rev(&task.integration), None, "it is born at the first merge");
    assert_mentions(&task.created["text"], &[&task.id, task.path.to_str().unwrap()]);
}

#[test]
fn the_base_is_resolved_to_a_commit() {
    let f = Fixture::with_config(json!({"defaultBaseRef": "old"}));
    let old = f.repo.rev("HEAD");
    f.repo.sh("git branch old; git tag -a v1 -m v1");
    let new = f.repo.write("a.txt", "new\n").commit("New");

    let bases = [
        (json!(null), &old),
        (json!("v1"), &old),
        (json!("main~1"), &old),
        (json!(old[..10]), &old),
        (json!("HEAD"), &new),
    ];
    for (number, (base, commit)) in bases.into_iter().enumerate() {
        let task = f.create_with(json!({"task": format!("t{number}"), "base_ref": base}));
        assert_eq!(task.created["base_commit"], *commit, "{base}");
        assert_eq!(task.rev("HEAD"), *commit, "{base}");
        assert!(task.status().is_empty(), "{base}");
    }
}

#[test]
fn a_base_that_is_no_commit_is_refused() {
    let f = Fixture::new();
    for base in ["nowhere", "HEAD:a.txt", "HEAD^{tree}", "--all", "main..main", "HEAD~9"] {
        let error = f.refused("worktree_create", json!({"task": "t", "base_ref": base}), "bad_ref");
        assert_mentions(error.message, &[base]);
    }
    f.assert_no_task_left();
}

#[test]
fn a_second_wave_starts_from_the_integration_branch() {
    let f = Fixture::new();
    let first = f.landed("first");

    let next = f.create_with(json!({"task": "next", "base_ref": "integration"}));
    assert_eq!(next.rev("HEAD"), f.repo.rev(&first.integration));
    assert_eq!(next.integration, first.integration);

    let behind = f.create("behind");
    assert!(!behind.has("first.txt"));
    assert_mentions(&behind.created["notes"], &["integration"]);
    assert!(!next.created["notes"].to_string().contains("integration"), "its base lacks nothing");
}

#[test]
fn the_callers_uncommitted_edits_stay_behind_and_the_result_says_so() {
    let f = Fixture::new();
    f.repo.write("a.txt", "edited\n");
    let task = f.create("t");
    assert_eq!(task.read("a.txt"), "a\n");
    assert_mentions(&task.created["text"], &["uncommitted"]);
}

#[test]
fn a_name_is_taken_only_within_its_session() {
    let f = Fixture::new();
    let task = f.working("t");
    let error = f.refused("worktree_create", json!({"task": "t"}), "task_exists");
    assert_mentions(error.message, &[&task.id]);
    assert_eq!(task.read("t.txt"), "t");

    let other = f.create_with(json!({"task": "t", "caller": {"session_id": "s2"}}));
    assert_eq!((&*other.branch, &*other.integration), ("dsh-wt/s2/t", "dsh-wt/integration/s2"));
}

#[test]
fn two_repositories_of_one_name_get_their_own_folders() {
    let f = Fixture::new();
    let namesake = f.world.repo("elsewhere/app");
    let here = f.create("t");
    let there = f.create_with(json!({"task": "t", "caller": {"cwd": namesake.path}}));
    assert_ne!(here.path, there.path);
    assert_ne!(here.id, there.id);
    assert!(namesake.worktrees().contains(&there.path));
    assert_eq!(column(&f.list()["worktrees"], "id"), [&here.id]);
}

#[test]
fn the_cap_counts_active_tasks_across_repositories() {
    let f = Fixture::with_config(json!({"maxWorktrees": 2}));
    let other = f.world.repo("other");
    let task = f.working("one");
    f.create_with(json!({"task": "two", "caller": {"cwd": other.path}}));

    let before = Footprint::of(&f.repo);
    let error = f.refused("worktree_create", json!({"task": "three"}), "limit_reached");
    assert_mentions(error.message, &["maxWorktrees"]);
    assert_eq!(Footprint::of(&f.repo), before);

    f.merge(&task, "succeeded");
    assert!(f.create("three").has("a.txt"));
}

#[test]
fn an_empty_repository_or_a_plain_folder_is_refused_with_nothing_left() {
    let f = Fixture::new();
    let (empty, plain) = (f.world.empty_repo("empty", &[]), f.world.at("plain"));
    plain.write("file", "");
    for (folder, code) in [(&empty, "no_commits"), (&plain, "not_a_repository")] {
        f.refused("worktree_create", json!({"task": "t", "caller": {"cwd": folder.path}}), code);
    }
    assert!(empty.branches().is_empty());
    assert!(!empty.has(".git/worktrees") && !plain.has(".git"));
    f.assert_no_task_left();
}

#[test]
fn the_caller_may_be_in_a_subfolder_a_linked_worktree_or_a_submodule() {
    let f = Fixture::new();
    f.repo.write("src/deep/file", "");
    let submodule = add_submodule(&f.repo);
    submodule.write("only-here", "").commit("Ahead");
    f.repo.sh("git worktree add -q -b side ../linked");
    let linked = f.world.at("linked");
    linked.write("side.txt", "").commit("Side");

    let callers = [
        ("subfolder", f.world.at("app/src/deep"), &f.repo),
        ("linked", linked, &f.repo),
        ("submodule", submodule.clone(), &submodule),
    ];
    for (name, cwd, repository) in callers {
        case(name);
        let caller = json!({"cwd": cwd.path, "session_id": name});
        let task = f.create_with(json!({"task": name, "caller": caller}));
        assert_fields(&task.created, json!({"base_commit": cwd.rev("HEAD"), "repo_root": repository.path}));
        assert!(task.status().is_empty());
        task.write("new.txt", name);
        f.merge_with(&task, json!({"caller": caller, "cleanup": true}), "succeeded");
        assert_eq!(repository.show(&task.integration, "new.txt").unwrap(), name);
    }
}

#[test]
fn the_git_variables_of_the_daemons_parent_are_not_followed() {
    let repo = new_repo();
    let other = repo.world.repo("other");
    let before = CheckoutSnapshot::exact(&other);
    let launch = repo.world.launch(&repo).env("GIT_DIR", other.join(".git")).env("GIT_WORK_TREE", &other.path);
    let f = Fixture { daemon: launch.env("GIT_INDEX_FILE", other.join(".git/index")).start(), repo };

    let task = f.landed("t");
    f.assert_integrated(&task, "t.txt", "t");
    assert_eq!(other.branches(), ["main"]);
    assert_eq!(CheckoutSnapshot::exact(&other), before);
}
