//! Requests about long-lived worktrees. The doc comments of the tools' fields are what a model reads.

use schemars::JsonSchema;
use serde::Deserialize;

use super::NoteEdit;
use crate::api::RawPath;

/// Creates a long-lived git worktree on a new branch and adds it to the user's workspaces. For a
/// short task that will be merged, use worktree_create instead.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub struct ProjectForkParams {
    /// The new branch's name.
    pub name: String,
    /// A path in the repository. Default: your working directory.
    pub source_repo_path: Option<RawPath>,
    /// Where to put the worktree. Default: .worktree/NAME in the repository.
    pub worktree_path: Option<RawPath>,
    /// Where to start: a branch, tag or commit. Default: HEAD.
    pub base_ref: Option<String>,
    /// The workspace's name in the sidebar.
    pub title: Option<String>,
}

/// Adds a plain git worktree, which is neither a task nor a workspace.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub struct AddParams {
    /// Where to put it: a folder that is empty or does not exist yet.
    pub path: RawPath,
    /// The branch to check out.
    pub branch: String,
    /// Create the branch. Default: true.
    pub create_branch: Option<bool>,
    /// Where a new branch starts. Default: HEAD.
    pub base_ref: Option<String>,
    /// A path in the repository. Default: your working directory.
    pub repo_path: Option<RawPath>,
}

/// Removes a git worktree and keeps its branch. It can be restored for a while. For a task's
/// worktree, use worktree_cleanup instead.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub struct RemoveParams {
    /// The worktree's folder.
    pub path: RawPath,
    /// Remove it although it has uncommitted work.
    #[serde(default)]
    pub force: bool,
    /// A path in the repository. Default: the worktree itself.
    pub repo_path: Option<RawPath>,
}

/// The sidebar's dialog: `project_fork`, with an existing branch and notes as further choices.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub struct ProjectCreateParams {
    pub repo_path: Option<RawPath>,
    pub branch: String,
    pub create_branch: Option<bool>,
    pub base_ref: Option<String>,
    pub path: Option<RawPath>,
    #[serde(flatten)]
    pub notes: NoteEdit,
}

impl From<ProjectForkParams> for ProjectCreateParams {
    fn from(fork: ProjectForkParams) -> Self {
        Self {
            repo_path: fork.source_repo_path,
            branch: fork.name,
            create_branch: Some(true),
            base_ref: fork.base_ref,
            path: fork.worktree_path,
            notes: NoteEdit { title: fork.title, ..NoteEdit::default() },
        }
    }
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct NoteParams {
    pub path: RawPath,
    #[serde(flatten)]
    pub notes: NoteEdit,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ForgetParams {
    pub path: RawPath,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct NoParams {}
