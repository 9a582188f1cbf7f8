//! What is recorded about a task and about an integration branch.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::{Conflict, Lane};
use crate::api::{Branch, Oid, RawPath, TaskId, TaskInfo, TaskState};
use crate::git::{FileStatus, Place, RepoRef};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Task {
    pub id: TaskId,
    /// As it was typed.
    pub name: String,
    pub session: String,
    pub repo: RepoRef,
    pub place: Place,
    pub branch: Branch,
    pub base_commit: Oid,
    /// The checkout it was created from.
    pub source: Place,
    /// The full name of the user's branch that it started from.
    pub source_ref: Option<String>,
    pub integration: Branch,
    pub phase: Phase,
    /// Its last merge landed.
    pub landed: bool,
    pub created_at: Timestamp,
    pub port_base: u16,
    pub provisions: Provisions,
    pub carried: Option<Carried>,
    /// A merge of the integration branch into the task that is not concluded.
    pub sync: Option<Conflict>,
    pub origin: Option<String>,
    pub correlation_id: Option<String>,
}

/// Every phase but `Ready` is an intent. Its owner holds the task's lock, or has died.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "name", rename_all = "snake_case")]
pub enum Phase {
    Creating,
    Ready,
    Removing {
        keep_branch: bool,
    },
    /// From the files in the trash, or else by a fresh checkout.
    Restoring {
        from_files: bool,
    },
}

/// What we put into a checkout besides its commit.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Provisions {
    pub copies: Vec<Copied>,
    pub submodules: Vec<Submodule>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Copied {
    pub path: RawPath,
    /// How it looked when copied. None for a cache, whose changes are nobody's work.
    pub fingerprint: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Submodule {
    pub path: RawPath,
    pub commit: Oid,
}

/// The snapshot of the caller's uncommitted work that is a task's first commit.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Carried {
    pub commit: Oid,
    pub files: Vec<RawPath>,
    pub files_total: usize,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Integration {
    pub lane: Lane,
    /// The session whose tasks go here by default.
    pub session: Option<String>,
    pub source_ref: Option<String>,
    /// We create it, as opposed to `integrationBranches` naming it.
    pub is_ours: bool,
    /// The last commit that we landed.
    pub landed: Option<Oid>,
    pub verifier: Option<Verifier>,
}

/// The checkout in which a branch's merges are tested.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Verifier {
    pub place: Place,
    pub port_base: u16,
    pub provisions: Provisions,
    /// The command and lock files that it was set up for, once that has succeeded.
    pub set_up_for: Option<String>,
    /// The untracked files that set-up left.
    pub kept: Vec<RawPath>,
    pub used_at: Timestamp,
}

impl Task {
    pub fn lane(&self) -> Lane {
        Lane { repo: self.repo.clone(), branch: self.integration.clone() }
    }

    /// The commit its branch was created at.
    pub fn start(&self) -> &Oid {
        self.carried.as_ref().map_or(&self.base_commit, |carried| &carried.commit)
    }

    pub fn sync_message(&self) -> String {
        format!("Merge {} into {}", self.integration, self.branch)
    }

    pub fn state(&self) -> TaskState {
        match self.phase {
            Phase::Ready if !self.place.exists() => TaskState::Orphaned,
            _ if self.landed => TaskState::Merged,
            _ => TaskState::Active,
        }
    }

    pub fn info(&self) -> TaskInfo {
        TaskInfo {
            id: self.id.clone(),
            task: self.name.clone(),
            path: self.place.path.clone(),
            branch: self.branch.clone(),
            state: self.state(),
            base_commit: self.base_commit.clone(),
            integration_branch: self.integration.clone(),
            repo_root: self.repo.root.clone(),
            session_id: self.session.clone(),
            port_base: self.port_base,
            origin: self.origin.clone(),
            correlation_id: self.correlation_id.clone(),
        }
    }
}

impl Provisions {
    pub fn is_copy(&self, path: &RawPath) -> bool {
        path.is_within_any(self.copies.iter().map(|copy| &copy.path))
    }

    /// Whether this is only a copy of ours, which is never collected and makes nothing dirty.
    pub fn hides(&self, change: &FileStatus) -> bool {
        change.is_new() && self.is_copy(&change.path)
    }

    pub fn copied_paths(&self) -> Vec<RawPath> {
        self.copies.iter().map(|copy| copy.path.clone()).collect()
    }
}
