//! A task's life, one operation to a file.

pub mod base;
mod carry;
pub mod cleanup;
pub mod collect;
pub mod create;
pub mod diff;
mod footprint;
mod forecast;
mod guard;
pub mod integration;
pub mod lease;
pub mod list;
mod merged;
mod naming;
pub mod restore;
pub mod status;
pub mod warm_up;

use crate::engine::Engine;
use crate::error::Result;
use crate::git::{Repo, Worktree};
use crate::log::Event;
use crate::store::Task;

impl Task {
    pub fn event<'e>(&self, engine: &'e Engine, what: &'static str) -> Event<'e> {
        engine.log.event(what).field("repo", &self.repo.root).field("task", &self.name).field("id", &self.id)
    }

    /// Refuses an orphan.
    pub fn worktree<'r>(&self, repo: &'r Repo) -> Result<Worktree<'r>> {
        if !self.place.exists() {
            crate::bail!(
                NotFound,
                "{} is orphaned: its folder {}, or git's record of it, is gone. Bring that back, or clean the task up. Its commits are on {}.",
                self.id,
                self.place.path,
                self.branch
            );
        }
        repo.worktree(&self.place)
    }
}
