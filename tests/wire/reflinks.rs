//! Copies and spares on a file system with reflinks.

use std::path::Path;
use std::process::Command;

use crate::fixture::*;

const ON_XFS: &str = "DSH_WORKTREES_TEST_ON_XFS";

/// Runs the calling test again with its temporary folder on a new XFS image, and `body` there.
/// The mount is private to that process, so it ends with it.
fn on_xfs(body: impl FnOnce()) {
    if std::env::var_os(ON_XFS).is_some() {
        return body();
    }
    let world = World::new();
    let script = r#"cd "$0"; truncate -s 50G image; mkfs.xfs -qf image; mkdir -p disk; mount -o loop image disk
        TMPDIR="$PWD/disk" exec "$@""#;
    let wrapper = ["unshare", "--mount", "sh", "-ec", script, world.root.to_str().unwrap()];
    if !can_run(&[&wrapper[..], &["true"]].concat()) {
        return;
    }
    let mut again = Command::new(wrapper[0]);
    again.args(&wrapper[1..]).arg(std::env::current_exe().unwrap()).env(ON_XFS, "1");
    let output = again.args(["--exact", std::thread::current().name().unwrap()]).output().unwrap();
    assert_mentions(String::from_utf8_lossy(&output.stdout), &["test result: ok. 1 passed"]);
}

fn shares_its_blocks(world: &World, file: &Path) -> bool {
    const SHARED: u32 = 0x2000;
    let output = world.command("xfs_io").args(["-r", "-c", "fiemap -v"]).arg(file).output().unwrap();
    let extents = String::from_utf8(output.stdout).unwrap();
    let flags = extents.trim_end().rsplit_once("0x").expect("the flags of the last extent").1;
    u32::from_str_radix(flags, 16).unwrap() & SHARED != 0
}

#[test]
fn a_provisioned_copy_shares_blocks_and_keeps_its_mode_but_not_later_edits() {
    on_xfs(|| {
        let f = Fixture::on(repo_ignoring("deps/\n"));
        f.repo.write(".worktreeinclude", "deps/\n").write("deps/tool", "x".repeat(100_000));
        f.repo.sh("chmod 750 deps/tool");
        let task = f.landed("t");
        assert!(shares_its_blocks(&f.world, &task.join("deps/tool")));
        assert_eq!(task.sh("stat -c '%a %h' deps/tool"), "750 1");

        task.sh("printf edited | dd of=deps/tool conv=notrunc status=none");
        assert_eq!(f.repo.read("deps/tool"), "x".repeat(100_000));
        assert_mentions(&f.cleanup(&task)["saved"], &["deps"]);
    });
}

#[test]
fn cloned_spares_are_whole_and_independent() {
    on_xfs(|| {
        let repo = new_repo();
        repo.script("folder/tool", "true");
        repo.sh("ln -s a.txt link; git add -A; git commit -qm More");
        let f = Fixture::configured(repo, json!({"spares": 2}));
        f.create("first use");
        let spares = || files_under(&f.world.worktree_root().join(".spares"));
        wait_until("both spares are ready", || {
            spares().iter().filter(|path| path.ends_with("ready.json")).count() == 2
        });
        let mut copies = spares();
        copies.retain(|path| path.ends_with("a.txt"));
        assert!(copies.len() == 2 && copies.iter().all(|path| shares_its_blocks(&f.world, path)));

        let (edited, other) = (f.editing("edited", "a.txt", "z\n"), f.editing("other", "b.txt", "z\n"));
        for (task, file) in [(&edited, "a.txt"), (&other, "b.txt")] {
            assert_eq!(task.status(), [format!(" M {file}")]);
            assert_eq!(strings(&f.merge(task, "succeeded")["collected"]), [file]);
        }
        assert_eq!(other.sh("./folder/tool; cat link"), "a");
    });
}
