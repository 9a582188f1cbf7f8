//! A killed create, cleanup or restore leaves the task whole or absent, and its work in reach.

use serde_json::{Value, json};

use super::{Operation, Scenario, Stage, working};
use crate::health::row_with;
use crate::snapshot::CheckoutSnapshot;
use crate::support::{Daemon, Task, column};

pub const SCENARIOS: [Scenario; 5] = [
    ("create", |_| create(json!({"task": "t"}), "b\n")),
    ("create with carried changes and a setup command", |stage| {
        stage.set_commands(json!({"setupCommand": "echo done > setup.log"}));
        create(json!({"task": "t", "carry_changes": true}), "unstaged\n")
    }),
    ("clean up merged work", |stage| {
        let daemon = stage.daemon();
        let task = working(&daemon, "t");
        daemon.merge(&task, "succeeded");
        task.write("run.log", "ignored");
        cleanup(task, json!({}))
    }),
    ("clean up by force", |stage| cleanup(with_unmerged_work(stage), json!({"force": true, "acknowledge": true}))),
    ("restore", |stage| {
        let task = with_unmerged_work(stage);
        let before = CheckoutSnapshot::of(&task);
        stage.daemon().force_cleanup(&task);
        restore(task, before)
    }),
];

pub fn create(params: Value, content_of_b: &'static str) -> Operation {
    Operation::new("worktree_create", params.clone(), move |daemon| {
        let listed = row_with(&daemon.list()["worktrees"], "task", "t").cloned();
        let task = listed.clone().map_or_else(|| daemon.create_with(params), |row| daemon.task_from(row));
        assert_eq!(task.branch, "dsh-wt/s1/t", "something was left in the way of the name");
        assert_eq!(["a.txt", "b.txt", ".env"].map(|file| task.read(file)), ["a\n", content_of_b, "A=1\n"]);
        assert_eq!(task.status(), [""; 0]);
        assert_eq!(daemon.status(&task)["state"], "active");
        listed.is_some()
    })
}

pub fn with_unmerged_work(stage: &Stage) -> Task {
    let task = working(&stage.daemon(), "t");
    task.commit("Committed");
    task.sh("echo staged > a.txt; git add a.txt; echo unstaged > a.txt; rm b.txt; echo 1 > new; echo 1 > run.log");
    task
}

fn cleanup(task: Task, params: Value) -> Operation {
    let before = CheckoutSnapshot::of(&task);
    Operation::new("worktree_cleanup", task.with(params), move |daemon| bring_back(daemon, &task, &before))
}

pub fn restore(task: Task, before: CheckoutSnapshot) -> Operation {
    Operation::new("worktree_create", json!({"restore": task.id}), move |daemon| !bring_back(daemon, &task, &before))
}

/// Checks that the task is either listed or in the trash, and is as it was. Says whether it was in the trash.
pub fn bring_back(daemon: &Daemon, task: &Task, before: &CheckoutSnapshot) -> bool {
    let is_listed = column(&daemon.list()["worktrees"], "id").contains(&task.id.as_str());
    let is_in_trash = column(&daemon.ok("trash_list", json!({}))["entries"], "restore_id").contains(&task.id.as_str());
    assert_ne!(is_listed, is_in_trash);
    assert_eq!(task.path.exists(), is_listed);
    daemon.world.at("app").sh("git reflog expire --expire=now --all; git gc -q --prune=now");
    if is_in_trash {
        daemon.restore(&task.id);
    }
    assert_eq!(&CheckoutSnapshot::of(task), before);
    task.git(&["fsck", "--no-dangling"]);
    is_in_trash
}
