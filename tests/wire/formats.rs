//! Kinds of repository that libraries get wrong.

use crate::fixture::*;

fn with_content(repo: Repo) -> Repo {
    repo.write("a.txt", "a\n").write("in/file", "in\n").write("out/file", "out\n").commit("Start");
    repo.write("b.txt", "b\n").commit("More");
    repo
}

fn initialised(options: &[&str]) -> Repo {
    with_content(World::new().empty_repo("app", options))
}

fn cloned(options: &str) -> Repo {
    let origin = initialised(&[]);
    origin.sh(&format!("git config uploadpack.allowFilter true; git clone -q {options} \"file://$PWD\" ../clone"));
    origin.world.at("clone")
}

/// A clean merge, a conflict, a resolve, a sweep and a restore.
fn run_the_loop(repo: Repo) {
    let f = Fixture::on(repo);
    let before = CheckoutSnapshot::exact(&f.repo);
    let clean = f.editing("clean", "in/new", "new\n");
    assert_fields(&f.status(&clean), json!({"changes": [{"path": "in/new", "status": "??"}], "ahead": 0}));
    let Conflict { task, job, scene, .. } = f.conflict();
    assert_eq!(strings(&job["conflict_files"]), ["a.txt"]);
    scene.write("a.txt", "both\n");
    f.queue("resolve", &job, "succeeded");
    f.merge(&clean, "succeeded");

    assert_eq!(f.repo.files(&task.integration), ["a.txt", "b.txt", "in/file", "in/new", "out/file"]);
    f.assert_integrated(&task, "a.txt", "both\n");
    assert_eq!(f.steps(&task).len(), 3);
    assert_eq!(rows(&f.ok("worktree_cleanup", json!({"merged": true}))["removed"]).len(), 3);
    let restored = f.restore(&clean.id);
    assert_eq!(restored.read("in/new"), "new\n");
    assert!(restored.status().is_empty());
    assert_eq!(CheckoutSnapshot::exact(&f.repo), before);
    f.repo.git(&["fsck", "--no-dangling"]);
}

#[test]
fn reftable() {
    if World::new().git_version() < (2, 45) {
        return skip("reftable needs git 2.45");
    }
    run_the_loop(initialised(&["--ref-format=reftable"]));
}

/// Each removal asks git about the other worktrees, which are going too.
#[test]
fn reftable_tasks_are_removed_side_by_side() {
    if World::new().git_version() < (2, 45) {
        return skip("reftable needs git 2.45");
    }
    let f = Fixture::on(initialised(&["--ref-format=reftable"]));
    let tasks: Vec<Task> = (0..12).map(|number| f.create(&format!("task-{number}"))).collect();
    std::thread::scope(|scope| {
        for task in &tasks {
            scope.spawn(|| assert_eq!(f.ok("worktree_cleanup", task.named())["removed"][0]["branch_deleted"], true));
        }
    });
}

#[test]
fn sha256() {
    run_the_loop(initialised(&["--object-format=sha256"]));
}

#[test]
fn split_index() {
    let repo = initialised(&[]);
    repo.sh("git config core.splitIndex true; git update-index --split-index");
    run_the_loop(repo);
}

#[test]
fn index_version_4_and_packed_refs() {
    let repo = initialised(&[]);
    repo.sh("git config feature.manyFiles true; git update-index --index-version 4; git gc -q");
    run_the_loop(repo);
}

#[test]
fn sparse_index() {
    let repo = initialised(&[]);
    repo.sh("git sparse-checkout set --cone --sparse-index in");
    run_the_loop(repo);
}

#[test]
fn shallow_clone() {
    run_the_loop(cloned("--depth 1"));
}

#[test]
fn partial_clone() {
    run_the_loop(cloned("--filter=blob:none"));
}

#[test]
fn worktree_of_a_bare_repository() {
    let bare = cloned("--bare");
    bare.sh("git worktree add -q ../checkout main");
    run_the_loop(bare.world.at("checkout"));
}

#[test]
fn a_new_file_outside_the_sparse_cone_is_collected() {
    let repo = initialised(&[]);
    repo.sh("git sparse-checkout set --cone in");
    let f = Fixture::on(repo);
    let task = f.editing("t", "out/new", "new\n");
    f.merge(&task, "succeeded");
    f.assert_integrated(&task, "out/new", "new\n");
    f.assert_integrated(&task, "out/file", "out\n");
}

#[test]
fn content_that_a_partial_clone_lacks_is_named_and_never_fetched() {
    let origin = initialised(&[]);
    let missing = origin.rev("HEAD:a.txt");
    origin.write("a.txt", "newer\n").commit("Newer");
    origin.sh("git config uploadpack.allowFilter true; git clone -q --filter=blob:none \"file://$PWD\" ../clone");
    let f = Fixture::on(origin.world.at("clone"));
    f.repo.git(&["config", "protocol.file.allow", "always"]);

    let error = f.call("worktree_create", json!({"task": "t", "base_ref": "HEAD~1"})).unwrap_err();
    assert!(error.message.contains("a.txt") || error.message.contains(&missing), "{error:?}");
    assert_mentions(f.repo.git(&["rev-list", "--objects", "--missing=print", "HEAD"]), &[&format!("?{missing}")]);
    f.assert_no_task_left();
}

#[test]
fn a_shared_repository_keeps_its_group_permissions() {
    let repo = initialised(&["--shared=group"]);
    let daemon = repo.world.launch(&repo).under(&["sh", "-c", "umask 077; exec \"$@\"", "sh"]).start();
    let f = Fixture { daemon, repo };
    f.landed("t");
    assert_eq!(f.repo.sh("find .git/objects .git/refs -type f ! -perm -g=r"), "");
}
