//! Restoring what was removed, and how long the trash keeps it.

use std::fs;
use std::path::PathBuf;

use jiff::{SignedDuration, Timestamp};

use crate::fixture::*;

const DAY: SignedDuration = SignedDuration::from_hours(24);

fn record_path(f: &Fixture, task: &Task) -> PathBuf {
    f.world.state_folder().join(format!("trash/{}.json", task.id))
}

fn record(f: &Fixture, task: &Task) -> Value {
    serde_json::from_slice(&fs::read(record_path(f, task)).unwrap()).unwrap()
}

fn tree(f: &Fixture, task: &Task) -> PathBuf {
    text(&record(f, task)["tree"]).into()
}

fn time(value: &Value) -> Timestamp {
    text(value).parse().unwrap()
}

/// Lets days pass for removed tasks while no daemon runs, then removes one more so that a purge follows.
fn age(f: &mut Fixture, ages: &[(&Task, i32)]) {
    f.close();
    for &(task, days) in ages {
        let mut record = record(f, task);
        for field in ["removed_at", "kept_until"] {
            record[field] = json!((time(&record[field]) - DAY * days).to_string());
        }
        fs::write(record_path(f, task), record.to_string()).unwrap();
    }
    f.daemon.restart();
    f.cleanup(&f.create("trigger"));
}

#[test]
fn a_forced_cleanup_is_restored_as_it_was() {
    let mut f = Fixture::on(repo_ignoring("*.log\n"));
    let task = f.working("t");
    task.commit("Committed");
    task.sh("echo staged > a.txt; git add a.txt; echo unstaged > a.txt; rm b.txt; echo 1 > run.log
        mkdir new; echo 1 > new/tool; chmod +x new/tool; ln -s nowhere link; echo only staged > gone; git add gone; rm gone");
    let before = (CheckoutSnapshot::of(&task), task.status());

    let result = f.ok("worktree_cleanup", task.with(json!({"force": true, "acknowledge": true})));
    assert_mentions(&result["text"], &["restore", &task.id, &text(&result["removed"][0]["kept_until"])[..10]]);
    let listed = f.ok("trash_list", json!({}));
    assert_fields(&listed["entries"][0], json!({"restore_id": task.id, "task": "t", "merged": false}));
    f.daemon.restart();
    f.repo.sh("git reflog expire --expire=now --all; git gc -q --prune=now");

    let restored = f.restore(&task.id);
    assert_eq!((&restored.id, &restored.path), (&task.id, &task.path));
    assert_eq!((CheckoutSnapshot::of(&restored), restored.status()), before);
    assert_eq!(restored.show("", "a.txt").unwrap() + &restored.show("", "gone").unwrap(), "staged\nonly staged\n");
    assert_eq!(f.ok("trash_list", json!({}))["entries"], json!([]));
    f.refused("worktree_create", json!({"restore": task.id}), "not_found");
    f.merge(&restored, "succeeded");
    f.assert_integrated(&task, "a.txt", "unstaged\n");
}

#[test]
fn restore_leaves_a_new_task_of_the_same_name_alone() {
    let f = Fixture::new();
    let old = f.editing("t", "a.txt", "old\n");
    old.commit("Old");
    f.force_cleanup(&old);
    let new = f.editing("t", "a.txt", "new\n");
    let before = CheckoutSnapshot::of(&new);

    let reply = f.call("worktree_create", json!({"restore": old.id}));
    assert_eq!(CheckoutSnapshot::of(&new), before);
    let restored = reply.map(|created| f.task_from(created)).unwrap_or_else(|error| {
        assert_eq!(error.code, "task_exists");
        f.force_cleanup(&new);
        f.restore(&old.id)
    });
    assert_eq!(restored.show("HEAD", "a.txt").unwrap(), "old\n");
}

#[test]
fn restore_respects_the_cap_and_keeps_the_entry() {
    let f = Fixture::with_config(json!({"maxWorktrees": 1}));
    let old = f.working("old");
    f.force_cleanup(&old);
    let new = f.create("new");
    f.refused("worktree_create", json!({"restore": old.id}), "limit_reached");
    f.cleanup(&new);
    assert_eq!(f.restore(&old.id).read("old.txt"), "old");
}

#[test]
fn half_resolved_work_in_a_dropped_scene_can_be_restored() {
    for (action, state) in [("cancel", "cancelled"), ("retry", "conflicted")] {
        case(action);
        let f = Fixture::new();
        let Conflict { job, scene, .. } = f.conflict();
        scene.write("a.txt", "half resolved\n");
        let result = f.queue(action, &job, state);
        let restore_id = text(&result["scene_restore_id"]);
        assert_mentions(&result["text"], &[restore_id]);
        let restored = f.ok("worktree_create", json!({"restore": restore_id}));
        assert_eq!(f.world.at(text(&restored["path"])).read("a.txt"), "half resolved\n");
    }
}

#[test]
fn the_purge_deletes_at_once_only_what_can_be_rebuilt() {
    let repo = repo_ignoring("node_modules/\ncache/\n.env\n");
    repo.write(".worktreeinclude", ".env\n").commit("Include");
    repo.write(".env", "copied");
    let f = Fixture::on(repo);
    let (edited, rebuildable) = (f.landed("edited"), f.landed("rebuildable"));
    edited.write(".env", "edited");
    rebuildable.write("node_modules/x/index.js", "x").write("cache/object", "x");
    rebuildable.write("cache/CACHEDIR.TAG", "Signature: 8a477f597d28d172789f06886806bc55\n");
    assert_eq!(strings(&f.cleanup(&edited)["saved"]), [".env"]);
    assert_eq!(f.cleanup(&rebuildable)["saved"], json!([]));

    let is_gone = || !files_under(&f.world.dsh_home).iter().any(|path| path.ends_with("index.js"));
    wait_until("the rebuildable tree is deleted", is_gone);
    assert_eq!(f.restore(&edited.id).read(".env"), "edited");
    assert_eq!(f.restore(&rebuildable.id).read("rebuildable.txt"), "rebuildable");
}

#[test]
fn unmerged_work_stays_for_trash_days_and_links_are_never_followed() {
    let mut f = Fixture::with_config(json!({"trashDays": 5, "trashMaxBytes": 1}));
    let outside = f.world.at("outside");
    outside.write("precious", "1");
    let (expired, young) = (f.working("expired"), f.working("young"));
    expired.commit("Work");
    expired.sh("ln -s \"$HOME/../outside\" data; ln -s \"$HOME/../outside\" node_modules");
    let removed = f.force_cleanup(&expired);
    f.force_cleanup(&young);
    let kept_for = time(&removed["kept_until"]).duration_since(time(&record(&f, &expired)["removed_at"]));
    assert_eq!(kept_for, DAY * 5);
    let folder = tree(&f, &expired);

    age(&mut f, &[(&expired, 6), (&young, 4)]);
    wait_until("the expired task is purged", || {
        !record_path(&f, &expired).exists()
            && !folder.exists()
            && f.repo.try_rev(text(&removed["rescue_ref"])).is_none()
    });
    f.refused("worktree_create", json!({"restore": expired.id}), "not_found");
    assert_eq!(outside.read("precious"), "1");
    assert_eq!(f.restore(&young.id).read("young.txt"), "young");
}

/// Merged tasks that each leave 100 kB of ignored data in the trash.
fn leave_data<const N: usize>(f: &Fixture, names: [&str; N]) -> [Task; N] {
    names.map(|name| {
        let task = f.landed(name);
        task.write("data.db", "x".repeat(100_000));
        f.cleanup(&task);
        task
    })
}

#[test]
fn the_size_limit_evicts_the_oldest_merged_leftovers_first() {
    let mut f = Fixture::configured(repo_ignoring("*.db\n"), json!({"trashMaxBytes": 190_000}));
    let [newer, oldest] = leave_data(&f, ["newer", "oldest"]);
    let folder = tree(&f, &oldest);
    age(&mut f, &[(&newer, 2), (&oldest, 3)]);
    wait_until("the oldest is evicted", || !folder.exists());
    f.daemon.restart();
    assert_eq!(f.restore(&newer.id).read("data.db").len(), 100_000);
}

#[test]
fn the_size_limit_evicts_nothing_in_its_first_day() {
    let mut f = Fixture::configured(repo_ignoring("*.db\n"), json!({"trashMaxBytes": 1}));
    let [today, old] = leave_data(&f, ["today", "old"]);
    let folder = tree(&f, &old);
    age(&mut f, &[(&old, 2)]);
    wait_until("the old one is evicted", || !folder.exists());
    f.daemon.restart();
    assert_eq!(f.restore(&today.id).read("data.db").len(), 100_000);
}
