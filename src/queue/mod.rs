//! The merge queue. A job is enqueued by `merge`, run by `runner` through `land`, and mended by `recover`.

mod actions;
pub mod conflict;
mod land;
mod merge;
pub mod recover;
mod report;
mod resolve;
pub mod runner;
mod scene;
mod sync;
pub mod verify;
mod wait;

pub use actions::{lock_conflict, queue};
pub use merge::merge;
pub use report::report;
pub use wait::job_wait;

use crate::engine::Engine;
use crate::log::Event;
use crate::store::Job;

impl Job {
    fn event<'e>(&self, engine: &'e Engine, what: &'static str) -> Event<'e> {
        let event = engine.log.event(what).field("repo", &self.lane.repo.root).field("task", &self.task_name);
        event.field("id", &self.task).field("job", &self.id).field("into", &self.lane.branch)
    }
}
