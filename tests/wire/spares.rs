//! Ready checkouts, and settling a fresh index.

use std::fs::{self, File};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use crate::fixture::*;
use crate::state::launch_after_mount;

fn spare_files(f: &Fixture, name: &str) -> Vec<PathBuf> {
    let mut files = files_under(&f.world.worktree_root().join(".spares"));
    files.retain(|path| path.ends_with(name));
    files
}

/// Waits for the one spare and opens its `b.txt`. While that is open, no other file can get its inode.
fn await_spare(f: &Fixture) -> File {
    wait_until("a spare is ready", || spare_files(f, "ready.json").len() == 1);
    File::open(&spare_files(f, "b.txt")[0]).unwrap()
}

fn with_a_spare(repo: Repo) -> (Fixture, File) {
    let f = Fixture::configured(repo, json!({"spares": 1}));
    f.create("first use");
    let spare = await_spare(&f);
    (f, spare)
}

fn is_same_file(open: &File, path: &Path) -> bool {
    open.metadata().unwrap().ino() == path.metadata().unwrap().ino()
}

#[test]
fn a_spare_is_unknown_to_git_until_it_is_claimed_and_is_then_replaced() {
    let (f, spare) = with_a_spare(new_repo());
    assert_eq!((f.repo.worktrees().len(), f.repo.branches().len()), (2, 2));
    assert_eq!(fs::read_dir(f.repo.join(".git/worktrees")).unwrap().count(), 1);
    assert_eq!(rows(&f.list()["others"]).len(), 1);

    let task = f.landed("t");
    assert!(is_same_file(&spare, &task.join("b.txt")));
    assert_eq!(f.repo.files(&task.integration), ["a.txt", "b.txt", "t.txt"]);
    assert!(!is_same_file(&await_spare(&f), &task.join("b.txt")));
}

#[test]
fn a_spare_is_brought_to_another_base() {
    let repo = new_repo();
    repo.write("folder/file", "x").write("gone", "x").commit("More");
    let (f, spare) = with_a_spare(repo);
    f.repo.sh("echo z > a.txt; chmod +x a.txt; rm -r folder gone; ln -s a.txt folder; mkdir new; echo 1 > new/file");
    f.repo.commit("Move on");

    let task = f.create("t");
    assert!(is_same_file(&spare, &task.join("b.txt")));
    task.git(&["switch", "-q", "--ignore-other-worktrees", "main"]);
    assert_eq!(CheckoutSnapshot::of(&task), CheckoutSnapshot::of(&f.repo));
}

#[test]
fn a_scene_uses_a_spare() {
    let (f, _) = with_a_spare(new_repo());
    let task = f.diverge("echo first > a.txt", "echo second > a.txt");
    let spare = await_spare(&f);
    let scene = f.scene_of(&f.merge(&task, "conflicted"));
    assert!(is_same_file(&spare, &scene.join("b.txt")));
    assert_eq!(scene.status(), ["UU a.txt"]);
}

#[test]
fn a_spare_made_under_other_attributes_or_settings_is_not_used() {
    let changes = [
        ("echo '*.txt eol=crlf' > .gitattributes; git add .gitattributes; git commit -qm CRLF", "b\r\n"),
        ("mkdir -p .git/info; echo '*.txt eol=crlf' > .git/info/attributes", "b\r\n"),
        ("mkdir -p ~/.config/git; echo '*.txt eol=crlf' > ~/.config/git/attributes", "b\r\n"),
        ("git config core.autocrlf true", "b\r\n"),
        (
            "git config --global filter.upper.smudge 'tr a-z A-Z'; git config --global filter.upper.clean 'tr A-Z a-z'",
            "B\n",
        ),
    ];
    for (change, content) in changes {
        case(change);
        let repo = new_repo();
        repo.write(".gitattributes", "*.txt filter=upper\n").commit("Attributes");
        let (f, _) = with_a_spare(repo);
        f.repo.sh(change);
        let task = f.create("t");
        assert_eq!(task.read("b.txt"), content);
        assert!(task.status().is_empty());
    }
}

#[test]
fn a_removed_worktree_never_serves_another_task() {
    let (f, _) = with_a_spare(repo_ignoring("*.log\n"));
    let old = f.landed("t");
    old.write("run.log", "old");
    let folder = File::open(&old.path).unwrap();
    f.cleanup(&old);
    for name in ["t", "u"] {
        await_spare(&f);
        let new = f.create(name);
        assert!(!is_same_file(&folder, &new.path) && !new.has("run.log") && !new.has("t.txt"));
    }
}

#[test]
fn copies_are_taken_at_the_claim_and_not_kept_in_a_spare() {
    let repo = repo_ignoring(".env\n");
    repo.write(".worktreeinclude", ".env\n").write(".env", "old");
    let (f, _) = with_a_spare(repo);
    assert_eq!(spare_files(&f, ".env").len(), 0);
    f.repo.write(".env", "new");
    assert_eq!(f.create("t").read(".env"), "new");
}

#[test]
fn a_half_made_spare_is_tidied_and_not_used() {
    let (mut f, _) = with_a_spare(new_repo());
    f.close();
    let ready = spare_files(&f, "ready.json").remove(0);
    fs::remove_file(&ready).unwrap();
    fs::remove_file(&spare_files(&f, "b.txt")[0]).unwrap();
    let litter = ready.with_file_name("litter");
    fs::write(&litter, "").unwrap();

    f.daemon.restart();
    assert_eq!(f.create("t").read("b.txt"), "b\n");
    wait_until("the half-made spare is gone", || !litter.exists());
    await_spare(&f);
}

#[test]
fn a_spare_whose_commit_was_collected_as_garbage_does_no_harm() {
    let repo = new_repo();
    repo.write("dropped", "x").commit("Dropped");
    let (f, _) = with_a_spare(repo);
    f.repo.sh("git worktree list --porcelain | sed -n 's/^worktree //p' | while read -r path; do git -C \"$path\" reset -q --hard HEAD^; done
        git reflog expire --expire=now --all; git gc -q --prune=now");
    let task = f.create("t");
    assert!(!task.has("dropped") && task.status().is_empty());
    f.repo.git(&["fsck", "--no-dangling"]);
}

#[test]
fn zero_turns_spares_off() {
    let f = Fixture::with_config(json!({"spares": 0}));
    f.landed("t");
    f.close();
    assert!(!f.world.worktree_root().join(".spares").exists());
}

#[test]
fn a_fresh_index_is_settled_without_hiding_an_edit_of_the_same_size_and_second() {
    let f = Fixture::with_config(json!({"spares": 0}));
    // Several, so that at least one edit falls in the second of its checkout.
    let edited = ["one", "two", "three"].map(|name| f.editing(name, "a.txt", "z\n"));
    let second = |path: &Path| path.metadata().unwrap().mtime();
    for task in &edited {
        let index = task.join(task.git(&["rev-parse", "--git-path", "index"]));
        // Git reads every file again for as long as the index is no younger than the file.
        wait_until("the index is settled", || second(&index) > second(&task.join("b.txt")));
        assert_eq!(column(&f.status(task)["changes"], "path"), ["a.txt"]);
        assert_eq!(task.status(), [" M a.txt"]);
        f.merge_with(task, json!({"integration_branch": task.id}), "succeeded");
        assert_eq!(f.repo.show(&task.id, "a.txt").unwrap(), "z\n");
    }
}

#[test]
fn settling_never_fails_the_agents_own_git_commands() {
    let f = Fixture::with_config(json!({"spares": 0}));
    let task = f.create("t");
    // The settling comes once the second of the checkout has passed.
    let settled_by = std::time::Instant::now() + std::time::Duration::from_millis(2500);
    let mut count = 0;
    while std::time::Instant::now() < settled_by {
        count += 1;
        task.write(format!("staged/{count}"), "x").git(&["add", "staged"]);
        std::thread::sleep(std::time::Duration::from_millis(20));
    }
    assert_eq!(task.lines(&["diff", "--cached", "--name-only"]).len(), count);
}

#[test]
fn spares_expire_when_their_repository_is_unused() {
    let (mut f, _) = with_a_spare(new_repo());
    f.close();
    let pool = spare_files(&f, "ready.json")[0].ancestors().nth(2).unwrap().to_owned();
    File::open(&pool).unwrap().set_modified(SystemTime::now() - Duration::from_secs(25 * 3600)).unwrap();
    f.daemon.restart();
    wait_until("the spares are gone", || !pool.exists());
}

#[test]
fn no_spare_is_made_on_a_disk_that_is_nearly_full() {
    let repo = new_repo();
    let root = repo.world.worktree_root();
    let Some(launch) = launch_after_mount(&repo, "mount -t tmpfs -o size=100m", &root) else { return };
    let f = Fixture { daemon: launch.config(json!({"spares": 1})).start(), repo };
    f.create("t");
    wait_until("the daemon has decided", || f.world.log().contains("spare "));
    assert_mentions(f.world.log(), &["spare skipped", "disk"]);
    assert!(files_under(Path::new(&format!("/proc/{}/root{}/.spares", f.pid(), root.display()))).is_empty());
}
