//! Results. Lists are whole here; [`reply`](super::reply) caps them for the wire.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::{Branch, JobId, Oid, RawPath, TaskId};
use crate::error::{Code, Error};

macro_rules! display_as_serialized {
    ($($name:ident),+) => {$(
        impl std::fmt::Display for $name {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                self.serialize(f)
            }
        }
    )+};
}
display_as_serialized!(TaskState, MergeState, TrashKind);

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum TaskState {
    Active,
    Merged,
    Orphaned,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum MergeState {
    Queued,
    Applying,
    Conflicted,
    Succeeded,
    NoChanges,
    Failed,
    Cancelled,
}

/// What every result about a task starts with.
#[derive(Clone, Debug, Serialize)]
pub struct TaskInfo {
    pub id: TaskId,
    pub task: String,
    pub path: RawPath,
    pub branch: Branch,
    pub state: TaskState,
    pub base_commit: Oid,
    pub integration_branch: Branch,
    pub repo_root: RawPath,
    pub session_id: String,
    pub port_base: u16,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub origin: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub correlation_id: Option<String>,
}

#[derive(Debug, Serialize)]
pub struct Created {
    #[serde(flatten)]
    pub info: TaskInfo,
    pub copied: Vec<RawPath>,
    pub carried: Vec<RawPath>,
    pub carried_total: usize,
    pub notes: Vec<String>,
}

/// A task comes back as a task; any other folder comes back as a plain worktree.
#[derive(Debug, Serialize)]
#[serde(untagged)]
pub enum CreateResult {
    Created(Created),
    Restored(Created),
    RestoredFolder { id: String, path: RawPath },
}

#[derive(Debug, Serialize)]
pub struct Listing {
    pub repo_root: RawPath,
    pub worktrees: Vec<TaskRow>,
    pub others: Vec<OtherWorktree>,
    pub scenes: Vec<SceneRow>,
    pub queue: QueueCounts,
}

#[derive(Debug, Serialize)]
pub struct TaskRow {
    #[serde(flatten)]
    pub info: TaskInfo,
    pub dirty: bool,
    pub ahead: usize,
    /// A child agent is working there.
    pub busy: bool,
    pub job: Option<JobRef>,
    pub overlaps: Vec<Overlap>,
    /// Why this task could not be read. It then counts as dirty.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub error: Option<Error>,
}

#[derive(Clone, Debug, Serialize)]
pub struct JobRef {
    pub job_id: JobId,
    pub state: MergeState,
}

#[derive(Debug, Serialize)]
pub struct OtherWorktree {
    pub path: RawPath,
    pub branch: Option<Branch>,
    pub head: Option<Oid>,
    pub main: bool,
}

#[derive(Debug, Serialize)]
pub struct SceneRow {
    pub job_id: JobId,
    pub worktree_id: TaskId,
    pub path: RawPath,
    pub conflict_files: Vec<RawPath>,
}

#[derive(Debug, Default, Serialize)]
pub struct QueueCounts {
    pub queued: usize,
    pub applying: usize,
    pub conflicted: usize,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Change {
    pub path: RawPath,
    /// git's two-letter short status.
    pub status: String,
}

#[derive(Debug, Serialize)]
pub struct Status {
    #[serde(flatten)]
    pub info: TaskInfo,
    pub head: Option<Oid>,
    pub dirty: bool,
    pub changes: Vec<Change>,
    pub ahead: usize,
    pub merged: bool,
    pub job: Option<MergeResult>,
    pub forecast: Forecast,
    pub stashes: Vec<String>,
    pub notes: Vec<String>,
}

#[derive(Debug, Default, Serialize)]
pub struct Forecast {
    pub conflicts: Vec<RawPath>,
    pub overlaps: Vec<Overlap>,
}

#[derive(Debug, Serialize)]
pub struct Overlap {
    pub worktree_id: TaskId,
    pub task: String,
    pub files: Vec<RawPath>,
}

/// What a collect did and did not commit.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Collected {
    pub collected: Vec<RawPath>,
    pub collected_total: usize,
    pub left_out: Vec<RawPath>,
    pub left_out_total: usize,
    pub stashes: Vec<String>,
    pub notes: Vec<String>,
}

#[derive(Debug, Serialize)]
pub struct MergeResult {
    pub state: MergeState,
    pub job_id: JobId,
    pub worktree_id: TaskId,
    pub task: String,
    pub repo_root: RawPath,
    pub integration_branch: Branch,
    /// The merge went from the integration branch into the task.
    pub sync: bool,
    #[serde(flatten)]
    pub work: Collected,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub integrated_commit: Option<Oid>,
    /// Shows what has landed so far.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub review_command: Option<String>,
    #[serde(flatten)]
    pub conflict: Option<ConflictInfo>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub queued_ahead: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub blocked_by: Option<Blocker>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub error: Option<Error>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cleanup: Option<CleanupResult>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub scene_restore_id: Option<String>,
    pub carried: Vec<RawPath>,
    pub carried_total: usize,
    /// Commands for the checkout that the carried files came from, to take the branch there.
    pub take_steps: Vec<String>,
    pub released: Vec<MergeResult>,
}

#[derive(Debug, Serialize)]
pub struct ConflictInfo {
    pub conflict_files: Vec<RawPath>,
    pub integration_worktree: RawPath,
    pub resolution_hint: String,
}

#[derive(Debug, Serialize)]
pub struct Blocker {
    pub code: Code,
    pub job_id: JobId,
}

#[derive(Debug, Serialize)]
#[serde(untagged)]
pub enum QueueResult {
    Jobs { jobs: Vec<MergeResult> },
    Job(Box<MergeResult>),
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct CleanupResult {
    pub removed: Vec<Removed>,
    pub skipped: Vec<Skipped>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Removed {
    pub worktree_id: TaskId,
    pub branch_deleted: bool,
    pub stashes: Vec<String>,
    #[serde(flatten)]
    pub entry: TrashEntry,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Skipped {
    pub worktree_id: TaskId,
    pub task: String,
    pub code: Code,
    pub reason: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum TrashKind {
    Task,
    Scene,
    Worktree,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct TrashEntry {
    pub restore_id: String,
    pub kind: TrashKind,
    pub task: String,
    pub path: RawPath,
    pub branch: Option<Branch>,
    /// False when it holds work that exists nowhere else.
    pub merged: bool,
    /// Files that are in no commit.
    pub saved: Vec<RawPath>,
    pub saved_total: usize,
    pub rescue_ref: Option<String>,
    pub removed_at: Timestamp,
    pub kept_until: Timestamp,
}

#[derive(Debug, Serialize)]
pub struct TrashListing {
    pub entries: Vec<TrashEntry>,
}

#[derive(Debug, Serialize)]
pub struct Lease {
    pub lease_id: String,
    pub path: RawPath,
    pub worktree_id: TaskId,
    pub task: String,
    pub branch: Branch,
    pub integration_branch: Branch,
    pub conflict_files: Vec<RawPath>,
}

#[derive(Debug, Serialize)]
pub struct Released {
    pub released: bool,
}

#[derive(Debug, Serialize)]
pub struct CheckoutChanges {
    pub changes: Vec<Change>,
}

#[derive(Debug, Serialize)]
pub struct Diff {
    pub patch: String,
    pub truncated: bool,
}
