//! Results about long-lived worktrees.

use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

use super::{Fork, Lineage, Notes};
use crate::api::{Branch, Listing, Oid, RawPath, TrashEntry};

/// A new worktree. The plugin adds its own step and sends it back to be worded.
#[derive(Debug, Serialize, Deserialize)]
pub struct Made {
    pub path: RawPath,
    pub branch: Branch,
    pub base_commit: Oid,
    pub repo_root: RawPath,
    pub title: Option<String>,
    pub copied: Vec<RawPath>,
    pub notes: Vec<String>,
    pub steps: Vec<Outcome>,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Outcome {
    pub step: Step,
    pub problem: Option<String>,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Step {
    Worktree,
    Gitignore,
    Provision,
    Lineage,
    Workspace,
}

#[derive(Debug, Serialize)]
pub struct RemovedWorktree {
    #[serde(flatten)]
    pub entry: TrashEntry,
}

#[derive(Debug, Serialize)]
pub struct Tree {
    pub projects: Vec<Project>,
    /// Workspaces that are in no repository.
    pub others: Vec<Noted>,
    pub forks: BTreeMap<String, Fork>,
}

#[derive(Debug, Serialize)]
pub struct Project {
    pub root: RawPath,
    pub name: String,
    /// `owner/name` from the URL of the remote `origin`.
    pub origin: Option<String>,
    /// One of the caller's workspaces in this repository: the main checkout, if that is one.
    pub workspace: RawPath,
    pub worktrees: Vec<ProjectWorktree>,
}

#[derive(Debug, Serialize)]
pub struct ProjectWorktree {
    #[serde(flatten)]
    pub folder: Noted,
    pub branch: Option<Branch>,
    pub main: bool,
    /// For a workspace below a worktree's root: the way there.
    pub subfolder: Option<RawPath>,
    pub hidden: bool,
    pub lineage: Option<Lineage>,
}

#[derive(Debug, Serialize)]
pub struct Noted {
    pub path: RawPath,
    #[serde(flatten)]
    pub notes: Notes,
}

#[derive(Debug, Default, Serialize)]
pub struct ProjectTasks {
    /// Only repositories that have tasks.
    pub repos: Vec<Listing>,
    pub problems: Vec<String>,
}

#[derive(Debug, Serialize)]
pub struct Overview {
    pub tree: Tree,
    pub tasks: ProjectTasks,
}

#[derive(Debug, Serialize)]
pub struct RepoInfo {
    pub repo_root: RawPath,
    pub head: Option<Branch>,
    /// Each branch, with the worktree that has it checked out. A map, since lists are capped.
    pub local: BTreeMap<Branch, Option<RawPath>>,
    /// Each remote-tracking branch, with its commit.
    pub remote: BTreeMap<String, Oid>,
    /// Where new worktrees go by default.
    pub worktree_folder: RawPath,
}
