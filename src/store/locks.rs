//! The locks that processes share. They are taken in this order: recovery, lane, task, repository, state.

use std::path::{Path, PathBuf};
use std::time::Duration;

use super::Lane;
use crate::api::{JobId, digest};
use crate::error::Result;
use crate::git::RepoRef;
use crate::sys::fs::{age, children, parent, with_suffix};
use crate::sys::{Cancel, FileLock};

#[derive(Clone)]
pub struct Locks {
    state: PathBuf,
    folder: PathBuf,
}

/// Held by whoever runs a merge on one integration branch. If it is free, nobody is.
pub struct LaneLock {
    pub lane: Lane,
    pub file: FileLock,
}

/// Held by whoever creates, collects, removes or restores one checkout.
pub struct TaskLock(#[expect(dead_code, reason = "held for its drop")] FileLock);

impl Locks {
    pub fn beside(state_path: &Path) -> Self {
        Self { state: with_suffix(state_path, ".lock"), folder: parent(state_path).join("locks") }
    }

    pub(super) fn state(&self) -> Result<FileLock> {
        FileLock::take(&self.state)
    }

    fn path(&self, kind: &str, name: impl AsRef<[u8]>) -> PathBuf {
        self.folder.join(format!("{kind}-{}", &digest(name)[..16]))
    }

    pub fn recovery(&self) -> Result<FileLock> {
        FileLock::take(&self.folder.join("recovery"))
    }

    /// Around changes to git's record of worktrees.
    pub fn repo(&self, repo: &RepoRef) -> Result<FileLock> {
        FileLock::take(&self.path("repo", repo.common.bytes()))
    }

    pub fn lane(&self, lane: &Lane, patience: Duration, cancel: &Cancel) -> Result<Option<LaneLock>> {
        let path = self.path("lane", [lane.repo.common.bytes(), b"\0", lane.branch.as_bytes()].concat());
        Ok(FileLock::take_within(&path, patience, cancel)?.map(|file| LaneLock { lane: lane.clone(), file }))
    }

    pub fn task(&self, id: &str, patience: Duration, cancel: &Cancel) -> Result<Option<TaskLock>> {
        Ok(FileLock::take_within(&self.path("task", id), patience, cancel)?.map(TaskLock))
    }

    /// The lock of a task that nobody is working on.
    pub fn idle_task(&self, id: &str) -> Result<Option<TaskLock>> {
        self.task(id, Duration::ZERO, &Cancel::default())
    }

    /// Held while a child agent works in the checkout of a task or a job.
    pub fn lease(&self, id: &str, holder: &str) -> Result<Option<FileLock>> {
        // A look at the holder takes the lock for an instant.
        let mut lease = FileLock::take_within(&self.path("lease", id), Duration::from_millis(100), &Cancel::default())?;
        lease.as_mut().map(|lease| lease.sign(holder)).transpose()?;
        Ok(lease)
    }

    pub fn lease_holder(&self, id: &str) -> Option<String> {
        FileLock::holder(&self.path("lease", id))
    }

    /// Keeps a finished job in the history until its caller has read it.
    pub fn await_job(&self, job: &JobId) -> Result<Option<FileLock>> {
        FileLock::try_take(&self.path("awaited", job.as_bytes()))
    }

    pub(super) fn is_awaited(&self, job: &JobId) -> bool {
        FileLock::holder(&self.path("awaited", job.as_bytes())).is_some()
    }

    /// Deletes the files that killed processes left. Taking a lock and releasing it does that.
    pub fn tidy(&self) {
        for path in children(&self.folder).iter().filter(|path| age(path).is_some_and(|age| age.as_secs() > 3600)) {
            let _ = FileLock::try_take(path);
        }
    }

    /// For background work that one process at a time should do.
    pub fn chore(&self, name: &str) -> Result<Option<FileLock>> {
        FileLock::try_take(&self.path("chore", name))
    }
}
