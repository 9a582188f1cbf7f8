//! Generated histories: tasks that start from one random tree, change it and are merged in turn.

use fastrand::Rng;
use serde_json::{Value, json};

use crate::edits::{EDITS, Edit, commit_random_tree, repo_with_drivers};
use crate::run::{Deck, Run, one_in};
use crate::support::{Daemon, Repo, Task};

const TASKS: usize = 4;

/// A task that is ready to be merged.
pub struct Turn<'a> {
    pub daemon: &'a Daemon,
    pub repo: &'a Repo,
    pub task: &'a Task,
    /// The integration branch's commit, or the one that it will be born at.
    pub tip: String,
}

impl Turn<'_> {
    pub fn merge(&self) -> Value {
        self.daemon.ok("worktree_merge", self.task.named())
    }
}

/// Plays `run.size` histories. `merge` is to merge the turn's task and give back the result.
pub fn play(run: &Run, mut merge: impl FnMut(&Turn) -> Value) {
    let repo = repo_with_drivers();
    let daemon = repo.world.daemon(&repo);
    let mut rng = run.rng();
    // Without one who spares the files, nearly every file that both sides changed would be a conflict.
    let sparing: Vec<_> =
        EDITS.into_iter().filter(|(name, _)| name.starts_with("change") || name.starts_with("rename")).collect();
    let mut authors =
        [&EDITS[..], &sparing, &EDITS].map(|edits| Author { run, rng: rng.fork(), edits: Deck::of(edits) });
    for history in 0..run.size {
        let author = &mut authors[history % 3];
        let base = commit_random_tree(&repo, &mut author.rng);
        let caller = json!({"session_id": format!("h{history}")});
        let tasks: Vec<_> =
            (0..TASKS).map(|n| daemon.create_with(json!({"task": format!("t{n}"), "caller": caller}))).collect();
        if one_in(&mut author.rng, 3) {
            author.edit_alike(&tasks[..2]);
        }
        let mut landed = Vec::new();
        // The last turn is a second merge of an earlier task.
        for task in tasks.iter().chain(author.rng.choice(&tasks)) {
            eprintln!("history {history}, {}", task.branch);
            if landed.len() > 1 && author.rng.bool() {
                pull(task, &landed);
            }
            author.work(task);
            let tip = repo.try_rev(&task.integration).unwrap_or(base.clone());
            let result = merge(&Turn { daemon: &daemon, repo: &repo, task, tip });
            if result["state"] == "conflicted" {
                daemon.queue("cancel", &result, "cancelled");
            } else if result["state"] == "succeeded" {
                landed.push(task.branch.as_str());
            }
        }
        for task in &tasks {
            daemon.force_cleanup(task);
        }
    }
    run.assert_saw(EDITS.map(|(name, _)| name));
    run.assert_saw(["make the same change in two tasks"]);
}

/// Merging two landed tasks by hand leaves a criss-cross with the integration branch.
fn pull(task: &Task, branches: &[&str]) {
    task.commit("Before pulling");
    for branch in branches {
        if !task.try_git(&["merge", "--no-edit", branch]).status.success() {
            task.git(&["reset", "-q", "--hard"]);
        }
    }
}

struct Author<'a> {
    run: &'a Run,
    rng: Rng,
    edits: Deck<(&'static str, Edit)>,
}

impl Author<'_> {
    /// Leaves each edit committed, staged or neither.
    fn work(&mut self, task: &Task) {
        for _ in 0..self.rng.usize(1..4) {
            let (name, edit) = self.edits.deal(&mut self.rng);
            if (0..5).any(|_| edit(task, &mut self.rng).is_some()) {
                eprintln!("  {name}");
                self.run.saw(name);
            }
            match self.rng.usize(..4) {
                0 => drop(task.commit(name)),
                1 => drop(task.git(&["add", "-A"])),
                _ => {}
            }
        }
    }

    fn edit_alike(&mut self, tasks: &[Task]) {
        let ((name, edit), dice) = (self.edits.deal(&mut self.rng), self.rng.fork());
        eprintln!("in two tasks: {name}");
        let changed = tasks.iter().filter_map(|task| edit(task, &mut dice.clone())).count();
        self.run.saw_if(changed == tasks.len(), "make the same change in two tasks");
    }
}
