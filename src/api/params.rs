//! Requests. The doc comments of the tools' fields are what a model reads.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{JobId, RawPath, TaskId};

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Caller {
    pub session_id: String,
    pub cwd: RawPath,
    /// Where the session began, on hosts whose agents can move `cwd`. The gate then trusts this one.
    pub start_dir: Option<RawPath>,
    #[serde(default)]
    pub workspaces: Vec<RawPath>,
    #[serde(default)]
    pub read_only: bool,
    pub sandbox: Option<Sandbox>,
    #[serde(default)]
    pub secret_env: Vec<String>,
}

/// The words that confine a command, made for the placeholder folder `root`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Sandbox {
    pub argv: Vec<String>,
    pub root: String,
}

/// Creates a git worktree and branch for one task, so that parallel work cannot collide. It starts
/// from a commit. To have a child agent work there, use subagent_in_worktree instead.
#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct CreateParams {
    /// A short name for the task, in any language. Required, except with restore.
    pub task: Option<String>,
    /// A path in the repository. Default: your working directory.
    pub repo_path: Option<RawPath>,
    /// Where to start: a branch, tag or commit, or "integration" for the tasks merged so far. Default: HEAD.
    pub base_ref: Option<String>,
    /// The branch to merge into. Default: this session's integration branch.
    pub integration_branch: Option<String>,
    /// Start from a snapshot of your uncommitted changes.
    #[serde(default)]
    pub carry_changes: bool,
    /// The restore id from a cleanup, to bring that worktree back. Use it alone.
    pub restore: Option<String>,
    #[schemars(skip)]
    pub origin: Option<String>,
    #[schemars(skip)]
    pub correlation_id: Option<String>,
}

/// Lists the repository's task worktrees with their state, and counts the merge queue.
#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ListParams {
    /// A path in the repository. Default: your working directory.
    #[serde(alias = "repoPath")]
    pub repo_path: Option<RawPath>,
    /// Also list the folders that hold unresolved conflicts.
    #[serde(default)]
    pub include_scenes: bool,
}

/// Shows one task: uncommitted changes, commits ahead, its merge job, and the files that would
/// conflict or that other tasks also changed.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct StatusParams {
    /// The task's id.
    pub worktree_id: TaskId,
}

/// Commits a task's work and merges it into the local integration branch, one task at a time. A
/// conflict is kept for you to resolve. The user's own checkout is not changed.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct MergeParams {
    /// The task's id.
    pub worktree_id: TaskId,
    /// The message for the commit of uncommitted work.
    pub message: Option<String>,
    /// Wait for the result. Default: true.
    pub wait: Option<bool>,
    /// Files or folders to leave out of the commit, relative to the worktree.
    #[serde(default)]
    pub exclude: Vec<RawPath>,
    /// Files or folders to commit although an earlier call refused them.
    #[serde(default)]
    pub accept: Vec<RawPath>,
    /// Remove the worktree once its work has landed.
    #[serde(default)]
    pub cleanup: bool,
    /// Merge the other way: bring the integration branch into the task, to fix a conflict or a failed check there.
    #[serde(default)]
    pub sync: bool,
    #[schemars(skip)]
    pub integration_branch: Option<String>,
    #[schemars(skip)]
    pub origin: Option<String>,
    #[schemars(skip)]
    pub correlation_id: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum QueueAction {
    List,
    Resolve,
    Retry,
    Cancel,
}

/// Works the merge queue. list: show the jobs. resolve: land a conflict whose files have been
/// fixed. retry: collect the task again and queue it anew. cancel: drop the job.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct QueueParams {
    pub action: QueueAction,
    /// The job. Required, except for list.
    pub job_id: Option<JobId>,
    /// Paths to take as they are: conflicts without markers, or new files that were refused.
    #[serde(default)]
    pub accept: Vec<RawPath>,
    /// For list: a path in the repository. Default: your working directory.
    pub repo_path: Option<RawPath>,
}

/// Removes a task's worktree and branch. Merged work just goes; unmerged work needs force and
/// acknowledge. What is removed can be restored for a while.
#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct CleanupParams {
    /// The task's id. Required, except with merged.
    pub worktree_id: Option<TaskId>,
    /// Keep the task's branch.
    #[serde(default)]
    pub keep_branch: bool,
    /// Remove it although it has unmerged work. Needs acknowledge too.
    #[serde(default)]
    pub force: bool,
    /// Confirms that the unmerged work listed by an earlier refusal is to be removed.
    #[serde(default)]
    pub acknowledge: bool,
    /// Remove all of this session's merged tasks. Use it alone.
    #[serde(default)]
    pub merged: bool,
}

#[derive(Debug, Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct RepoParams {
    pub repo_path: Option<RawPath>,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct JobParams {
    pub job_id: JobId,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct LeaseParams {
    pub worktree_id: Option<TaskId>,
    pub job_id: Option<JobId>,
    /// The session that will work in the folder.
    pub holder: String,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ReleaseParams {
    pub lease_id: String,
}
