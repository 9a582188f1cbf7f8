//! A process may end at any point of making a spare or purging the trash. The next one tidies up.

use std::path::PathBuf;

use serde_json::json;

use super::tasks::{bring_back, create, restore, with_unmerged_work};
use super::{Operation, Scenario, Stage, working};
use crate::calendar::let_days_pass;
use crate::snapshot::{CheckoutSnapshot, files_under};
use crate::support::{World, wait_until};

pub const SCENARIOS: [Scenario; 5] = [
    ("make a spare", |stage| {
        stage.configure(json!({"spares": 1}));
        create_and_refill(stage)
    }),
    ("claim a spare", |stage| {
        stage.configure(json!({"spares": 1}));
        let daemon = stage.daemon();
        daemon.create("first use");
        wait_until("a spare is ready", || has_one_whole_spare(&daemon.world));
        create_and_refill(stage)
    }),
    ("purge a tree that can be rebuilt", purge_rebuildable),
    ("restore a tree that was purged", restore_purged),
    ("purge what has expired", purge_expired),
];

/// A spare holds the tracked files and its `ready.json`.
fn has_one_whole_spare(world: &World) -> bool {
    let files = files_under(&world.worktree_root().join(".spares"));
    ["ready.json", ".gitignore", "a.txt", "b.txt"]
        .iter()
        .all(|name| files.iter().filter(|file| file.ends_with(name)).count() == 1)
}

fn create_and_refill(stage: &Stage) -> Operation {
    let Operation { method, params, check, .. } = create(json!({"task": "t"}), "b\n");
    let operation = Operation::new(method, params, |daemon| {
        let took_effect = check(daemon);
        daemon.create("another use");
        wait_until("one spare is ready and no half-made one is left", || has_one_whole_spare(&daemon.world));
        took_effect
    });
    let world = stage.repo.world.clone();
    Operation { background_done: Some(Box::new(move || has_one_whole_spare(&world))), ..operation }
}

fn copies_of(world: &World, name: &str) -> Vec<PathBuf> {
    files_under(&world.dsh_home).into_iter().filter(|file| file.ends_with(name)).collect()
}

fn purge_rebuildable(stage: &mut Stage) -> Operation {
    let daemon = stage.daemon();
    let task = working(&daemon, "t");
    daemon.merge(&task, "succeeded");
    let (before, world) = (CheckoutSnapshot::of(&task), daemon.world.clone());
    let operation = Operation::new("worktree_cleanup", task.named(), move |daemon| {
        let took_effect = bring_back(daemon, &task, &before);
        daemon.cleanup(&task);
        wait_until("the tree is purged", || copies_of(&daemon.world, "t.txt").is_empty());
        took_effect
    });
    Operation { background_done: Some(Box::new(move || copies_of(&world, "t.txt").is_empty())), ..operation }
}

fn restore_purged(stage: &mut Stage) -> Operation {
    let daemon = stage.daemon();
    let task = working(&daemon, "t");
    daemon.merge(&task, "succeeded");
    let before = CheckoutSnapshot::of(&task);
    daemon.cleanup(&task);
    wait_until("the tree is purged", || copies_of(&daemon.world, "t.txt").is_empty());
    restore(task, before)
}

fn purge_expired(stage: &mut Stage) -> Operation {
    let (expired, repo) = (with_unmerged_work(stage), stage.repo.clone());
    let daemon = stage.daemon();
    let young = working(&daemon, "young");
    daemon.force_cleanup(&expired);
    drop(daemon);
    let_days_pass(&repo.world, 15);

    let is_purged = move || {
        let rescue_refs = repo.git(&["for-each-ref", "refs/dsh-wt"]);
        let mut files =
            ["run.log", &format!("{}.json", expired.id)].map(|name| copies_of(&repo.world, name)).into_iter();
        files.all(|copies| copies.is_empty()) && !rescue_refs.contains(&expired.id)
    };
    let (before, background_done) = (CheckoutSnapshot::of(&young), Box::new(is_purged.clone()));
    let params = young.with(json!({"force": true, "acknowledge": true}));
    let operation = Operation::new("worktree_cleanup", params, move |daemon| {
        let took_effect = bring_back(daemon, &young, &before);
        daemon.force_cleanup(&young);
        wait_until("the expired task is purged", is_purged);
        bring_back(daemon, &young, &before);
        took_effect
    });
    Operation { background_done: Some(background_done), ..operation }
}
