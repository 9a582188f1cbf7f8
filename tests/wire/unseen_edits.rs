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
