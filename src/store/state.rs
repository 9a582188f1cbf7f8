//! The content of the state file. A change to any type in it needs a new version and a migration.

use serde::{Deserialize, Serialize};
use std::collections::HashSet;

use super::{Choices, Cleanup, Integration, Job, Lane, Phase, Projects, Task};
use crate::api::text::quoted;
use crate::api::{JobId, MergeState, RawPath, TaskId};
use crate::error;
use crate::error::{Error, Result};
use crate::git::RepoRef;

pub const FORMAT: &str = "dsh-worktrees";
pub const FORMAT_VERSION: u64 = 1;
/// Records of integration branches that no task or job uses.
const IDLE_INTEGRATIONS: usize = 200;
/// Finished jobs that keep their lists of files whole.
const DETAILED_JOBS: usize = 20;
const SHORTENED_LIST: usize = 5;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct State {
    pub format: String,
    pub version: u64,
    pub tasks: Vec<Task>,
    /// In order of arrival.
    pub jobs: Vec<Job>,
    /// Oldest first.
    pub integrations: Vec<Integration>,
    #[serde(default)]
    pub projects: Projects,
}

impl Default for State {
    fn default() -> Self {
        let (tasks, jobs, integrations, projects) = Default::default();
        Self { format: FORMAT.into(), version: FORMAT_VERSION, tasks, jobs, integrations, projects }
    }
}

pub fn no_such_task(id: &str) -> Error {
    error!(NotFound, "There is no task worktree {}. worktree_list shows the ids.", quoted(id))
}

fn no_such_job(id: &str) -> Error {
    error!(NotFound, "There is no job {}. worktree_queue with action \"list\" shows the ids.", quoted(id))
}

impl State {
    /// A task that callers can see.
    pub fn task(&self, id: &TaskId) -> Result<&Task> {
        self.ready_tasks().find(|task| task.id == *id).ok_or_else(|| no_such_task(id))
    }

    /// A task in any phase.
    pub fn task_mut(&mut self, id: &TaskId) -> Result<&mut Task> {
        self.tasks.iter_mut().find(|task| task.id == *id).ok_or_else(|| no_such_task(id))
    }

    pub fn ready_tasks(&self) -> impl Iterator<Item = &Task> {
        self.tasks.iter().filter(|task| task.phase == Phase::Ready)
    }

    pub fn tasks_of<'a>(&'a self, repo: &'a RepoRef) -> impl Iterator<Item = &'a Task> {
        self.ready_tasks().filter(|task| task.repo.common == repo.common)
    }

    pub fn job(&self, id: &JobId) -> Result<&Job> {
        self.jobs.iter().find(|job| job.id == *id).ok_or_else(|| no_such_job(id))
    }

    pub fn job_mut(&mut self, id: &JobId) -> Result<&mut Job> {
        self.jobs.iter_mut().find(|job| job.id == *id).ok_or_else(|| no_such_job(id))
    }

    pub fn jobs_of<'a>(&'a self, repo: &'a RepoRef) -> impl Iterator<Item = &'a Job> {
        self.jobs.iter().filter(|job| job.lane.repo.common == repo.common)
    }

    pub fn jobs_in<'a>(&'a self, lane: &'a Lane) -> impl Iterator<Item = &'a Job> {
        self.jobs_of(&lane.repo).filter(|job| job.lane.branch == lane.branch)
    }

    pub fn last_job(&self, task: &TaskId) -> Option<&Job> {
        self.jobs.iter().rfind(|job| job.task == *task)
    }

    pub fn open_job(&self, task: &TaskId) -> Option<&Job> {
        self.jobs.iter().find(|job| job.task == *task && job.is_open())
    }

    pub fn integration(&self, lane: &Lane) -> Option<&Integration> {
        self.integrations.iter().find(|known| known.lane.is(lane))
    }

    /// The record of `lane`, made if there is none.
    pub fn integration_mut(&mut self, lane: &Lane) -> &mut Integration {
        let at = self.integrations.iter().position(|known| known.lane.is(lane)).unwrap_or_else(|| {
            let (session, source_ref, landed, verifier) = Default::default();
            let is_ours = lane.branch.starts_with(crate::api::Branch::INTEGRATION);
            self.integrations.push(Integration { lane: lane.clone(), session, source_ref, is_ours, landed, verifier });
            self.integrations.len() - 1
        });
        &mut self.integrations[at]
    }

    /// The first of a block of ports that no live checkout has. They lie below the ephemeral range.
    pub fn free_port_base(&self) -> u16 {
        let verifiers = self.integrations.iter().filter_map(|known| known.verifier.as_ref());
        let taken: HashSet<u16> = self
            .tasks
            .iter()
            .map(|task| task.port_base)
            .chain(verifiers.map(|at| at.port_base))
            .chain(self.projects.ports())
            .collect();
        (20_000..u16::MAX).step_by(20).find(|base| !taken.contains(base)).unwrap_or(0)
    }

    /// Keeps the file bounded however long it is used.
    pub(super) fn prune(&mut self, job_history: usize, is_awaited: impl Fn(&JobId) -> bool) {
        let mut done = self.jobs.iter().filter(|job| job.is_done()).count();
        self.jobs.retain_mut(|job| {
            if !job.is_done() {
                return true;
            }
            done -= 1;
            job.terms = None;
            if job.merge_state() != MergeState::Failed {
                job.choices = Choices::default();
            }
            if done >= DETAILED_JOBS && job.has_long_lists() && !is_awaited(&job.id) {
                job.lists().for_each(|list| list.truncate(SHORTENED_LIST));
            }
            done < job_history || is_awaited(&job.id)
        });
        let (tasks, jobs) = (&self.tasks, &self.jobs);
        let mut excess = self.integrations.len().saturating_sub(IDLE_INTEGRATIONS + tasks.len());
        self.integrations.retain(|known| {
            let is_dropped = excess > 0
                && known.verifier.is_none()
                && !tasks.iter().any(|task| task.lane().is(&known.lane))
                && !jobs.iter().any(|job| job.is_open() && job.lane.is(&known.lane));
            excess -= usize::from(is_dropped);
            !is_dropped
        });
    }
}

impl Lane {
    pub fn is(&self, other: &Lane) -> bool {
        self.branch == other.branch && self.repo.common == other.repo.common
    }
}

impl Job {
    fn lists(&mut self) -> impl Iterator<Item = &mut Vec<RawPath>> {
        let removed = match &mut self.cleanup {
            Cleanup::Done(result) => &mut result.removed[..],
            _ => &mut [],
        };
        let lists = [&mut self.work.collected, &mut self.work.left_out].into_iter();
        let lists = lists.chain(self.carried.as_mut().map(|carried| &mut carried.files));
        lists.chain(removed.iter_mut().map(|removed| &mut removed.entry.saved))
    }

    fn has_long_lists(&mut self) -> bool {
        self.lists().any(|list| list.len() > SHORTENED_LIST)
    }
}
