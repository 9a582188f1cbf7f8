//! What is recorded about a merge.

use serde::{Deserialize, Serialize};

use super::{Carried, Task};
use crate::api::{Branch, CleanupResult, Collected, JobId, MergeState, Oid, RawPath, TaskId, random_id};
use crate::config::RepoConfig;
use crate::error::Error;
use crate::git::{Place, RepoRef, Rights};
use crate::sys::fs::Stamp;

/// One integration branch of one repository. Its jobs land one at a time, in order.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Lane {
    pub repo: RepoRef,
    pub branch: Branch,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Job {
    pub id: JobId,
    pub task: TaskId,
    pub task_name: String,
    pub lane: Lane,
    pub base_commit: Oid,
    pub carried: Option<Carried>,
    /// The merge went the other way, into the task. Such a job is only ever history.
    pub sync: bool,
    pub state: JobState,
    pub choices: Choices,
    pub work: Collected,
    /// Dropped when the job is done with them.
    pub terms: Option<Box<Terms>>,
    /// A checkout made for this job that is still to be removed.
    pub scene: Option<Place>,
    pub scene_restore_id: Option<String>,
    pub cleanup: Cleanup,
    pub cancel_requested: bool,
}

/// What the caller said about the commit. A retry collects under the same.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Choices {
    pub message: Option<String>,
    pub exclude: Vec<RawPath>,
    pub accept: Vec<RawPath>,
}

impl Choices {
    /// Without the end of a huge message, which would stay in the state file.
    pub fn for_the_record(&self) -> Self {
        let message = self.message.as_ref().map(|message| message[..message.floor_char_boundary(16 * 1024)].to_owned());
        Self { message, exclude: self.exclude.clone(), accept: self.accept.clone() }
    }
}

/// What the caller's process would have run, so that any other process runs the same.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Terms {
    pub rights: Rights,
    pub commands: RepoConfig,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "name", rename_all = "snake_case")]
pub enum JobState {
    /// It has its place in the order. Its owner holds the task's lock, or has died.
    Collecting,
    Queued {
        commit: Oid,
    },
    /// Its owner holds the lane's lock, or has died. `landing` is written before the branch moves to it.
    Applying {
        commit: Oid,
        landing: Option<Oid>,
        resolving: Option<Conflict>,
    },
    Conflicted {
        conflict: Conflict,
    },
    Succeeded {
        commit: Oid,
    },
    NoChanges,
    Failed {
        error: Error,
    },
    Cancelled,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Cleanup {
    NotAsked,
    Asked,
    Done(CleanupResult),
}

/// A merge as git left it in a checkout.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Conflict {
    pub path: RawPath,
    pub ours: Oid,
    pub theirs: Oid,
    pub files: Vec<ConflictFile>,
    pub index: Option<Stamp>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ConflictFile {
    pub path: RawPath,
    /// The file on the two sides.
    pub versions: Vec<Oid>,
    pub has_markers: bool,
    pub stamp: Option<Stamp>,
}

impl Conflict {
    pub fn paths(&self) -> Vec<RawPath> {
        self.files.iter().map(|file| file.path.clone()).collect()
    }
}

impl Job {
    pub fn new(task: &Task) -> Self {
        Self {
            id: JobId(random_id("job")),
            task: task.id.clone(),
            task_name: task.name.clone(),
            lane: task.lane(),
            base_commit: task.base_commit.clone(),
            carried: task.carried.clone(),
            sync: false,
            state: JobState::Collecting,
            choices: Choices::default(),
            work: Collected::default(),
            terms: None,
            scene: None,
            scene_restore_id: None,
            cleanup: Cleanup::NotAsked,
            cancel_requested: false,
        }
    }

    pub fn merge_state(&self) -> MergeState {
        match self.state {
            JobState::Collecting | JobState::Queued { .. } => MergeState::Queued,
            JobState::Applying { .. } => MergeState::Applying,
            JobState::Conflicted { .. } => MergeState::Conflicted,
            JobState::Succeeded { .. } => MergeState::Succeeded,
            JobState::NoChanges => MergeState::NoChanges,
            JobState::Failed { .. } => MergeState::Failed,
            JobState::Cancelled => MergeState::Cancelled,
        }
    }

    /// It holds a place in its lane.
    pub fn is_open(&self) -> bool {
        !self.sync && matches!(self.merge_state(), MergeState::Queued | MergeState::Applying | MergeState::Conflicted)
    }

    /// The conflict that holds its lane.
    pub fn conflict(&self) -> Option<&Conflict> {
        match &self.state {
            JobState::Conflicted { conflict } if !self.sync => Some(conflict),
            _ => None,
        }
    }

    pub fn is_landing(&self, commit: &Oid) -> bool {
        matches!(&self.state, JobState::Applying { landing: Some(landing), .. } if landing == commit)
    }

    pub fn owes_cleanup(&self) -> bool {
        self.cleanup == Cleanup::Asked && matches!(self.state, JobState::Succeeded { .. } | JobState::NoChanges)
    }

    /// It has ended, and its scene or its task is still to be removed.
    pub fn needs_aftercare(&self) -> bool {
        !self.is_open() && (self.scene.is_some() || self.owes_cleanup())
    }

    pub fn is_done(&self) -> bool {
        !self.is_open() && !self.needs_aftercare()
    }

    /// Nothing more happens to it without a call.
    pub fn is_settled(&self) -> bool {
        self.is_done() || self.conflict().is_some()
    }
}
