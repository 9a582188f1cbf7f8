//! A watcher may skip work, never decide it. A write through a hard link sends it no event.

use std::fs;

use crate::fixture::*;

/// Waits until nothing else will make the daemon look at the task again, and then edits `a.txt`.
fn edit_unseen(f: &Fixture, task: &Task) {
    let index = task.join(task.git(&["rev-parse", "--git-path", "index"]));
    let modified = |path: &std::path::Path| std::os::unix::fs::MetadataExt::mtime(&path.metadata().unwrap());
    wait_until("the index is settled", || modified(&index) > modified(&task.join("a.txt")));
    assert_eq!(f.status(task)["dirty"], false);
    let link = f.world.root.join("link");
    fs::hard_link(task.join("a.txt"), &link).unwrap();
    fs::write(&link, "unseen").unwrap();
}

#[test]
fn a_merge_collects_an_edit_that_the_watcher_missed() {
    let f = Fixture::with_config(json!({"watch": true}));
    let task = f.create("t");
    edit_unseen(&f, &task);
    task.write("seen.txt", "seen");
    assert_eq!(strings(&f.merge(&task, "succeeded")["collected"]), ["a.txt", "seen.txt"]);
    f.assert_integrated(&task, "a.txt", "unseen");
}

#[test]
fn the_purge_keeps_an_edit_that_the_watcher_missed() {
    let f = Fixture::with_config(json!({"watch": true}));
    let task = f.create("t");
    edit_unseen(&f, &task);
    f.force_cleanup(&task);
    wait_until("it is known as unmerged", || f.ok("trash_list", json!({}))["entries"][0]["merged"] == false);
    assert_eq!(f.restore(&task.id).read("a.txt"), "unseen");
}

#[test]
fn a_sweep_finds_a_new_file_in_a_folder_that_it_listed_before() {
    let f = Fixture::with_config(json!({"watch": true}));
    let task = f.create("t");
    task.write("deep/old.txt", "old");
    task.commit("Add a folder");
    // Only a folder that was last changed in an earlier second is remembered.
    std::thread::sleep(std::time::Duration::from_millis(1100));
    // A new index makes the daemon drop the watcher's events, and sweep.
    let changes_by_sweep = || {
        task.git(&["update-index", "--force-write-index"]);
        f.status(&task)["changes"].clone()
    };
    assert_eq!(changes_by_sweep(), json!([]));
    task.write("deep/new.txt", "new");
    for _ in 0..2 {
        assert_eq!(changes_by_sweep(), json!([{"path": "deep/new.txt", "status": "??"}]));
    }
    fs::remove_file(task.join("deep/new.txt")).unwrap();
    assert_eq!(changes_by_sweep(), json!([]));
}
