//! One agent of the soak. It asks again when a reply is lost, and fails on any answer that a kill does not explain.

use std::sync::atomic::Ordering::SeqCst;

use fastrand::Rng;
use serde_json::{Value, json};

use super::Fleet;
use crate::health::row_with;
use crate::run::one_in;
use crate::support::{Repo, text, wait_until};

pub const INTEGRATION: &str = "dsh-wt/integration/s1";

/// Agents add lines to it, which makes conflicts.
pub const SHARED_FILE: &str = "shared";

#[derive(Default)]
pub struct Ledger {
    /// Each holds its own name.
    pub files: Vec<String>,
    pub shared_lines: Vec<String>,
    /// The commits that a `succeeded` result named.
    pub acknowledged: Vec<String>,
}

pub struct Agent<'a> {
    fleet: &'a Fleet<'a>,
    name: String,
    rng: Rng,
    ledger: Ledger,
}

impl<'a> Agent<'a> {
    pub fn new(fleet: &'a Fleet<'a>, number: usize, rng: Rng) -> Self {
        Self { fleet, name: format!("t{number}"), rng, ledger: Ledger::default() }
    }

    pub fn work(mut self) -> Ledger {
        while !self.fleet.stopping.load(SeqCst) {
            let base = if self.ledger.files.is_empty() || self.rng.bool() { "HEAD" } else { "integration" };
            let (id, checkout) = self.obtain(json!({"task": self.name, "base_ref": base}), "task_exists");
            assert_eq!(checkout.status(), [""; 0], "a half-built tree was handed out");
            for rounds_left in (0..self.rng.usize(1..3)).rev() {
                self.edit(&checkout);
                if one_in(&mut self.rng, 4) {
                    self.remove_and_restore(&id, &checkout);
                }
                let cleanup = rounds_left == 0 && self.rng.bool();
                self.land(json!({"worktree_id": id, "cleanup": cleanup}));
            }
            self.remove(json!({"worktree_id": id}), &checkout);
        }
        self.ledger
    }

    /// Asks until an answer comes. `None` when that is one of the `excused` refusals.
    fn insist(&mut self, method: &str, params: Value, excused: &[&str]) -> Option<Value> {
        loop {
            match self.fleet.call(&mut self.rng, method, params.clone()) {
                None => {}
                Some(Ok(result)) => return Some(result),
                Some(Err(error)) if excused.contains(&error.code.as_str()) => return None,
                Some(Err(error)) => panic!("{}: {method} {params} was refused: {error:?}", self.name),
            }
        }
    }

    /// Creates or restores the task. The refusal `if_done` is right when a call whose reply was lost has done it.
    /// While another daemon finishes or undoes that call, the task is not listed and its name is not free.
    fn obtain(&mut self, params: Value, if_done: &str) -> (String, Repo) {
        let mut task = None;
        wait_until(&format!("{params} is done"), || {
            task = self.insist("worktree_create", params.clone(), &[if_done, "task_busy"]).or_else(|| {
                let list = self.insist("worktree_list", json!({}), &[]).unwrap();
                row_with(&list["worktrees"], "task", &self.name).cloned()
            });
            self.fleet.run.saw_if(task.is_none(), "refused during a recovery");
            task.is_some()
        });
        let task = task.unwrap();
        assert_eq!(task["integration_branch"], INTEGRATION);
        (text(&task["id"]).to_owned(), self.fleet.world.at(text(&task["path"])))
    }

    fn edit(&mut self, checkout: &Repo) {
        let file = format!("{}/{}", self.name, self.ledger.files.len());
        checkout.write(&file, &file);
        if one_in(&mut self.rng, 6) {
            checkout.write(SHARED_FILE, format!("{}{file}\n", checkout.read(SHARED_FILE)));
            self.ledger.shared_lines.push(file.clone());
        }
        if one_in(&mut self.rng, 3) {
            checkout.commit("By the agent");
        }
        self.ledger.files.push(file);
    }

    fn remove(&mut self, params: Value, checkout: &Repo) {
        wait_until(&format!("{params} is removed"), || {
            let was_acknowledged = self.insist("worktree_cleanup", params.clone(), &["not_found"]).is_some();
            let is_there = checkout.path.exists();
            assert!(!(was_acknowledged && is_there), "{} is still there", checkout.path.display());
            self.fleet.run.saw_if(is_there, "refused during a recovery");
            !is_there
        });
    }

    fn remove_and_restore(&mut self, id: &str, checkout: &Repo) {
        let before = (checkout.rev("HEAD"), checkout.status());
        self.remove(json!({"worktree_id": id, "force": true, "acknowledge": true}), checkout);
        let (_, restored) = self.obtain(json!({"restore": id}), "not_found");
        assert_eq!(restored.path, checkout.path);
        assert_eq!((checkout.rev("HEAD"), checkout.status()), before);
        self.fleet.run.saw("unmerged work restored");
    }

    fn land(&mut self, mut params: Value) {
        params["wait"] = json!(!one_in(&mut self.rng, 4));
        // With `cleanup`, a call whose reply was lost may have removed the task.
        let excused: &[&str] = if params["cleanup"] == true { &["not_found"] } else { &[] };
        let mut job = self.insist("worktree_merge", params.clone(), excused);
        while let Some(result) = job {
            job = match text(&result["state"]) {
                "queued" | "applying" => self.insist("job_wait", json!({"job_id": result["job_id"]}), &[]),
                "conflicted" => {
                    self.strip_markers(&result);
                    self.act_on(&result, "resolve")
                }
                "failed" if result["error"]["code"] == "interrupted" => {
                    self.fleet.run.saw("merge interrupted");
                    if self.rng.bool() {
                        self.act_on(&result, "retry")
                    } else {
                        self.insist("worktree_merge", params.clone(), excused)
                    }
                }
                "succeeded" => {
                    self.fleet.run.saw("merge acknowledged");
                    self.ledger.acknowledged.push(text(&result["integrated_commit"]).to_owned());
                    None
                }
                "no_changes" => None,
                _ => panic!("{}: {result:#}", self.name),
            };
        }
        self.fleet.run.saw("edit landed");
    }

    /// When the reply is lost, the job's state tells whether to ask again.
    fn act_on(&mut self, job: &Value, action: &str) -> Option<Value> {
        match self.fleet.call(&mut self.rng, "worktree_queue", json!({"action": action, "job_id": job["job_id"]})) {
            Some(reply) => Some(reply.unwrap_or_else(|error| panic!("{}: {action} was refused: {error:?}", self.name))),
            None => self.insist("job_wait", json!({"job_id": job["job_id"]}), &[]),
        }
    }

    /// Keeps the lines of both sides.
    fn strip_markers(&self, job: &Value) {
        let scene = self.fleet.world.at(text(&job["integration_worktree"]));
        let content = scene.read(SHARED_FILE);
        let resolved: String =
            content.split_inclusive('\n').filter(|line| !line.starts_with(['<', '=', '>'])).collect();
        if resolved != content {
            scene.write(SHARED_FILE, resolved);
            self.fleet.run.saw("conflict resolved");
        }
    }
}
