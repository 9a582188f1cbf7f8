//! The everyday calls, and readers for their results.

use std::ops::Deref;

use serde_json::{Value, json};

use super::{Daemon, Repo, World};

/// A task as `worktree_create` reported it. It dereferences to its checkout.
#[derive(Clone)]
pub struct Task {
    pub id: String,
    pub branch: String,
    pub integration: String,
    pub created: Value,
    pub checkout: Repo,
}

impl Deref for Task {
    type Target = Repo;

    fn deref(&self) -> &Repo {
        &self.checkout
    }
}

impl Task {
    /// Reads the result of a `worktree_create`.
    #[track_caller]
    pub fn reported(world: &World, created: Value) -> Self {
        Self {
            id: text(&created["id"]).to_owned(),
            branch: text(&created["branch"]).to_owned(),
            integration: text(&created["integration_branch"]).to_owned(),
            checkout: world.at(text(&created["path"])),
            created,
        }
    }

    /// `arguments` with this task's `worktree_id` added.
    pub fn with(&self, mut arguments: Value) -> Value {
        arguments["worktree_id"] = json!(self.id);
        arguments
    }

    /// Arguments that only name this task.
    pub fn named(&self) -> Value {
        self.with(json!({}))
    }
}

impl Daemon {
    #[track_caller]
    pub fn task_from(&self, created: Value) -> Task {
        Task::reported(&self.world, created)
    }

    #[track_caller]
    pub fn create_with(&self, arguments: Value) -> Task {
        self.task_from(self.ok("worktree_create", arguments))
    }

    #[track_caller]
    pub fn create(&self, name: &str) -> Task {
        self.create_with(json!({"task": name}))
    }

    #[track_caller]
    pub fn restore(&self, restore_id: &str) -> Task {
        self.create_with(json!({"restore": restore_id}))
    }

    #[track_caller]
    pub fn list(&self) -> Value {
        self.ok("worktree_list", json!({"include_scenes": true}))
    }

    #[track_caller]
    pub fn status(&self, task: &Task) -> Value {
        self.ok("worktree_status", task.named())
    }

    /// Merges a task and checks the result's `state`.
    #[track_caller]
    pub fn merge_with(&self, task: &Task, arguments: Value, state: &str) -> Value {
        let result = self.ok("worktree_merge", task.with(arguments));
        assert_eq!(result["state"], state, "{result:#}");
        result
    }

    #[track_caller]
    pub fn merge(&self, task: &Task, state: &str) -> Value {
        self.merge_with(task, json!({}), state)
    }

    /// Runs `resolve`, `retry` or `cancel` on the job of a merge result and checks the new `state`.
    #[track_caller]
    pub fn queue(&self, action: &str, job: &Value, state: &str) -> Value {
        let result = self.ok("worktree_queue", json!({"action": action, "job_id": job["job_id"]}));
        assert_eq!(result["state"], state, "{result:#}");
        result
    }

    /// Waits until the job of a merge result is finished or conflicted, and checks its `state`.
    #[track_caller]
    pub fn await_job(&self, job: &Value, state: &str) -> Value {
        let result = self.ok("job_wait", json!({"job_id": job["job_id"]}));
        assert_eq!(result["state"], state, "{result:#}");
        result
    }

    #[track_caller]
    pub fn jobs(&self) -> Value {
        self.ok("worktree_queue", json!({"action": "list"}))["jobs"].take()
    }

    /// Removes a merged task and returns its row of `removed`.
    #[track_caller]
    pub fn cleanup(&self, task: &Task) -> Value {
        self.ok("worktree_cleanup", task.named())["removed"][0].take()
    }

    /// Removes a task with both confirmations and returns its row of `removed`.
    #[track_caller]
    pub fn force_cleanup(&self, task: &Task) -> Value {
        self.ok("worktree_cleanup", task.with(json!({"force": true, "acknowledge": true})))["removed"][0].take()
    }
}

#[track_caller]
pub fn text(value: &Value) -> &str {
    let Value::String(text) = value else { panic!("not a string: {value}") };
    text
}

#[track_caller]
pub fn strings(list: &Value) -> Vec<&str> {
    let Value::Array(items) = list else { panic!("not a list: {list}") };
    items.iter().map(text).collect()
}

/// One text field of every row.
#[track_caller]
pub fn column<'a>(rows: &'a Value, field: &str) -> Vec<&'a str> {
    let Value::Array(rows) = rows else { panic!("not a list: {rows}") };
    rows.iter().map(|row| text(&row[field])).collect()
}
