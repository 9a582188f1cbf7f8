//! LFS, and clean and smudge filters.

use crate::fixture::*;

const POINTER: &str = "version https://git-lfs.github.com/spec/v1";

/// A repository that tracks `model.bin` with LFS, installed with the given option. `None` without git-lfs.
pub fn lfs_repo(install_option: &str) -> Option<Repo> {
    can_run(&["git", "lfs", "version"]).then(|| {
        let repo = new_repo();
        repo.sh(&format!("git lfs install --skip-repo {install_option}; git lfs track '*.bin'"));
        repo.write("model.bin", "weights").commit("Model");
        repo
    })
}

pub fn assert_lfs_works(f: &Fixture) {
    let task = f.create("t");
    assert_eq!(task.read("model.bin"), "weights");
    assert_eq!(f.status(&task)["dirty"], false);
    task.write("model.bin", "better weights").write("new.bin", "new");
    f.merge_with(&task, json!({"cleanup": true}), "succeeded");
    for file in ["model.bin", "new.bin"] {
        assert!(f.integrated(&task, file).unwrap().starts_with(POINTER));
    }
    let next = f.create_with(json!({"task": "next", "base_ref": "integration"}));
    assert_eq!([next.read("model.bin"), next.read("new.bin")], ["better weights", "new"]);
}

fn rot13_repo() -> Repo {
    let repo = new_repo();
    repo.sh("for way in clean smudge; do git config filter.rot.$way 'tr a-z n-za-m'; done; git config filter.rot.required true");
    repo.write(".gitattributes", "*.secret filter=rot\n").write("old.secret", "abc").commit("Filter");
    repo
}

#[test]
fn lfs_content_is_in_the_checkout_and_pointers_are_in_commits() {
    if let Some(repo) = lfs_repo("") {
        assert_lfs_works(&Fixture::on(repo));
    }
}

#[test]
fn lfs_content_that_is_not_local_is_named_and_never_downloaded() {
    let Some(origin) = lfs_repo("") else { return };
    origin.sh("GIT_LFS_SKIP_SMUDGE=1 git clone -q \"file://$PWD\" ../clone");
    let f = Fixture::on(origin.world.at("clone"));

    let said = match f.call("worktree_create", json!({"task": "t"})) {
        Ok(created) => text(&created["text"]).to_owned(),
        Err(error) => error.message,
    };
    assert_mentions(said, &["model.bin"]);
    f.close();
    assert_eq!(files_under(&f.repo.join(".git/lfs/objects")), Vec::<std::path::PathBuf>::new());
}

#[test]
fn a_required_filter_runs_both_ways() {
    let f = Fixture::on(rot13_repo());
    let task = f.editing("t", "new.secret", "xyz");
    assert_eq!(task.read("old.secret"), "abc");
    assert_eq!(strings(&f.merge(&task, "succeeded")["collected"]), ["new.secret"]);
    f.assert_integrated(&task, "old.secret", "nop");
    f.assert_integrated(&task, "new.secret", "klm");
}

#[test]
fn a_missing_smudge_program_is_named_and_the_create_rolled_back() {
    let f = Fixture::on(rot13_repo());
    f.repo.git(&["config", "filter.rot.smudge", "no-such-smudge"]);
    assert_mentions(f.refused("worktree_create", json!({"task": "t"}), "git_failed").message, &["no-such-smudge"]);
    f.assert_no_task_left();
}

#[test]
fn a_missing_clean_program_is_named_and_nothing_is_committed_unfiltered() {
    let f = Fixture::on(rot13_repo());
    let task = f.editing("t", "new.secret", "xyz");
    f.repo.git(&["config", "filter.rot.clean", "no-such-clean"]);
    assert_mentions(&f.merge_error(&task)["message"], &["no-such-clean"]);
    assert_eq!(task.rev("HEAD"), f.repo.rev("main"));
    assert_eq!((task.read("new.secret"), task.show("", "new.secret")), ("xyz".to_owned(), None));
}

#[test]
fn line_ends_and_encodings_are_converted() {
    let f = Fixture::new();
    f.repo.write(".gitattributes", "*.txt text eol=crlf\n*.rc working-tree-encoding=UTF-16LE\n").commit("Attributes");
    let task = f.editing("t", "new.txt", "one\r\ntwo\r\n");
    task.write("new.rc", "h\0i\0");
    assert_eq!(task.read("a.txt"), "a\r\n");
    assert_eq!(strings(&f.merge(&task, "succeeded")["collected"]), ["new.rc", "new.txt"]);
    f.assert_integrated(&task, "new.txt", "one\ntwo\n");
    f.assert_integrated(&task, "new.rc", "hi");
}
