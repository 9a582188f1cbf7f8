//! The tools that are compared, behind one interface.

mod ours;
mod plain;
mod scripts;
mod tuned;
pub mod wire;
mod worktrunk;

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use crate::world::World;
use crate::{Result, quiet};
pub use ours::{binary, ready_spares};

/// How many commands a contender may run at a time.
const AT_ONCE: usize = 16;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Who {
    Plain,
    Worktrunk,
    Tuned,
    TunedFsync,
    Wire,
    Shim,
    Cli,
}

impl Who {
    pub const ALL: [Self; 7] =
        [Self::Plain, Self::Worktrunk, Self::Tuned, Self::TunedFsync, Self::Wire, Self::Shim, Self::Cli];

    pub fn name(self) -> &'static str {
        match self {
            Self::Plain => "plain",
            Self::Worktrunk => "worktrunk",
            Self::Tuned => "tuned",
            Self::TunedFsync => "tuned-fsync",
            Self::Wire => "wire",
            Self::Shim => "shim",
            Self::Cli => "cli",
        }
    }

    pub fn is_ours(self) -> bool {
        matches!(self, Self::Wire | Self::Shim | Self::Cli)
    }

    pub fn start(self, world: &World, setup: Setup) -> Result<Box<dyn Contender>> {
        let world = world.clone();
        Ok(match self {
            Self::Plain => Box::new(plain::Plain::start(world, setup)?),
            Self::Worktrunk => Box::new(worktrunk::Worktrunk::start(world, setup)?),
            Self::Tuned | Self::TunedFsync => Box::new(tuned::Tuned::start(world, setup, self == Self::TunedFsync)?),
            Self::Wire | Self::Shim | Self::Cli => Box::new(ours::Ours::start(world, setup, self)?),
        })
    }
}

#[derive(Clone, Copy)]
pub struct Setup {
    /// Checkouts may be made ahead of need.
    pub spares: bool,
    /// A new task needs a copy of `node_modules`.
    pub packages: bool,
    pub most_tasks: usize,
}

#[derive(Clone)]
pub struct Task {
    pub id: String,
    pub path: PathBuf,
    pub branch: String,
    pub integration: String,
}

#[derive(Debug, Default)]
pub struct Status {
    pub dirty: bool,
    pub ahead: usize,
    /// Lines of `git status --porcelain`, perhaps only the first ones, and how many there are in all.
    pub changes: Option<(Vec<String>, usize)>,
    pub conflicts: Vec<String>,
    /// Ids of the other tasks that changed the same files.
    pub overlaps: Vec<String>,
}

/// A checkout that holds a conflict's markers.
pub struct Scene {
    pub path: PathBuf,
    pub job: String,
}

/// Given several tasks, a contender handles them as much at once as it safely can.
pub trait Contender {
    fn create(&mut self, names: &[String]) -> Result<Vec<Task>>;
    fn status(&mut self, task: &Task) -> Result<Status>;
    /// Each task's path with its dirty flag.
    fn list(&mut self, tasks: &[Task]) -> Result<Vec<(PathBuf, bool)>>;
    /// Commits the tasks' work and lands it on their integration branch.
    fn merge(&mut self, tasks: &[Task]) -> Result;
    fn merge_to_scene(&mut self, task: &Task) -> Result<Scene>;
    fn drop_scene(&mut self, scene: &Scene) -> Result;
    fn cleanup(&mut self, tasks: &[Task]) -> Result;

    /// Has a checkout ready for the next create or scene, if this contender can.
    fn stock_spare(&mut self) -> Result {
        Ok(())
    }

    /// Returns the moment when the work that earlier steps left behind was done.
    fn finish_background(&mut self) -> Result<Instant> {
        quiet::wait_for_rest()
    }

    /// How long the last call took, where a clock closer to it than ours has measured that.
    fn own_timing(&self) -> Option<Duration> {
        None
    }

    fn daemon(&self) -> Option<u32> {
        None
    }
}

fn text_of(path: &Path) -> String {
    path.to_string_lossy().into_owned()
}
