//! Where a task's branch stands against its integration branch.

use crate::api::{Oid, RawPath};
use crate::error::Result;
use crate::git::Repo;
use crate::store::Task;

pub struct Footprint {
    pub tip: Oid,
    /// What a merge would go into now.
    pub target: Oid,
    /// Their merge bases.
    pub forks: Vec<Oid>,
    pub ahead: usize,
}

impl Footprint {
    pub fn of(repo: &Repo, task: &Task) -> Result<Self> {
        let or_base = |tip: Option<Oid>| tip.unwrap_or_else(|| task.base_commit.clone());
        let (tip, target) = (or_base(repo.tip(&task.branch)?), or_base(repo.tip(&task.integration)?));
        let ahead = repo.count_ahead(&tip, &[&target, &task.base_commit])?;
        Ok(Self { forks: repo.merge_bases(&target, &tip)?, tip, target, ahead })
    }

    /// The files changed by the task's own commits that have not landed.
    pub fn committed(&self, repo: &Repo, task: &Task) -> Result<Vec<RawPath>> {
        if self.ahead == 0 {
            return Ok(Vec::new());
        }
        let fork = self.forks.first().unwrap_or(task.start());
        let mut paths = repo.paths_between(fork, &self.tip)?;
        // Its start may be ahead of the integration branch, and what lies between is not its doing.
        if !repo.contains(fork, task.start())? {
            let since_start = repo.paths_between(task.start(), &self.tip)?;
            paths.retain(|path| since_start.binary_search(path).is_ok());
        }
        Ok(paths)
    }
}
