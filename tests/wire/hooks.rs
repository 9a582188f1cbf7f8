//! Programs that an agent could have planted in the repository.

use crate::fixture::*;

const HOOKS: [&str; 10] = [
    "pre-commit",
    "prepare-commit-msg",
    "commit-msg",
    "post-commit",
    "pre-merge-commit",
    "post-merge",
    "post-checkout",
    "post-index-change",
    "reference-transaction",
    "pre-auto-gc",
];

const RECORD: &str = r#"echo "$0" >> "$HOME/ran""#;

fn what_ran(world: &World) -> String {
    std::fs::read_to_string(world.home.join("ran")).unwrap_or_default()
}

#[test]
fn no_hook_fsmonitor_or_diff_program_runs_by_default() {
    let repo = new_repo();
    let submodule = add_submodule(&repo);
    repo.write(".gitattributes", "* diff=planted\n").commit("Attributes");
    let planted = repo.world.at("bin").script("planted", RECORD);
    for checkout in [&repo, &submodule] {
        let git_dir = repo.world.at(checkout.git(&["rev-parse", "--absolute-git-dir"]));
        for hook in HOOKS {
            git_dir.script(&format!("hooks/{hook}"), RECORD);
        }
        for key in ["core.fsmonitor", "diff.external", "diff.planted.textconv"] {
            checkout.git(&["config", key, &planted]);
        }
    }
    let f = Fixture::on(repo);
    let synced = f.create_with(json!({"task": "synced", "carry_changes": true}));
    let Conflict { task, job, scene, .. } = f.conflict();
    scene.write("a.txt", "both\n");
    f.status(&task);
    f.ok("worktree_diff", task.named());
    f.queue("resolve", &job, "succeeded");
    f.merge_with(&synced, json!({"sync": true}), "succeeded");
    f.cleanup(&task);
    f.restore(&task.id);
    f.list();
    f.close();
    assert_eq!(what_ran(&f.world), "");

    f.repo.commit("Plain git runs them");
    assert_mentions(what_ran(&f.world), &["pre-commit", "planted"]);
}

#[test]
fn a_tasks_dot_git_file_is_not_followed() {
    let f = Fixture::new();
    let (task, decoy) = (f.working("t"), f.world.repo("decoy"));
    let planted = decoy.script(".git/hooks/pre-commit", RECORD);
    decoy.git(&["config", "filter.planted.clean", &planted]);
    decoy.write(".git/info/attributes", "* filter=planted\n");
    let before = CheckoutSnapshot::exact(&decoy);
    task.write(".git", format!("gitdir: {}\n", decoy.join(".git").display()));

    assert_eq!(column(&f.status(&task)["changes"], "path"), ["t.txt"]);
    f.merge_with(&task, json!({"cleanup": true}), "succeeded");
    f.assert_integrated(&task, "t.txt", "t");
    assert!(!task.path.exists());
    f.close();
    assert_eq!(what_ran(&f.world), "");
    assert_eq!(CheckoutSnapshot::exact(&decoy), before);
}

#[test]
fn a_filter_configured_in_a_repository_that_the_agent_nested_does_not_run() {
    let f = Fixture::new();
    add_submodule(&f.repo);
    let task = f.working("t");
    std::fs::remove_dir_all(task.join("lib")).unwrap();
    task.sh("git clone -q \"$HOME/../library\" lib");
    let nested = f.world.at(task.join("lib"));
    nested.git(&["config", "filter.planted.clean", &format!("{RECORD}; cat")]);
    nested.write(".git/info/attributes", "* filter=planted\n").sh("touch -t 200101010000 a.txt");

    f.status(&task);
    f.merge(&task, "succeeded");
    f.force_cleanup(&task);
    f.close();
    assert_eq!(what_ran(&f.world), "");
}

#[test]
fn with_run_hooks_a_rejecting_hook_fails_the_merge_with_its_output() {
    // Husky's folder is ignored, so a new worktree lacks it.
    let places = [
        (".git/hooks/pre-commit", ""),
        (".git/hooks/commit-msg", ""),
        (".husky/_/pre-commit", "git config core.hooksPath .husky/_"),
    ];
    for (hook, setup) in places {
        case(hook);
        let f = Fixture::configured(repo_ignoring(".husky/_\n"), json!({"runHooks": true}));
        f.repo.script(hook, "if grep -q TODO t.txt; then echo 'lint: TODO found'; exit 1; fi");
        f.repo.sh(setup);
        let task = f.editing("t", "t.txt", "TODO");
        assert_mentions(&f.merge_error(&task)["message"], &["lint: TODO found"]);
        assert_eq!(task.read("t.txt"), "TODO");
        assert!(f.steps(&task).is_empty());

        task.write("t.txt", "done");
        f.merge(&task, "succeeded");
    }
}

#[test]
fn with_run_hooks_checkouts_and_ref_updates_run_theirs() {
    let f = Fixture::with_config(json!({"runHooks": true}));
    f.repo.script(".git/hooks/post-checkout", r#"pwd -P >> "$HOME/ran""#);
    f.repo.script(".git/hooks/reference-transaction", r#"cat >> "$HOME/ran""#);
    let task = f.landed("t");
    let moved = format!("{} refs/heads/{}", f.repo.rev(&task.integration), task.integration);
    assert_mentions(what_ran(&f.world), &[task.path.to_str().unwrap(), &moved]);
}
