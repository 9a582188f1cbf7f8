//! The configuration: defaults, then `config.toml`, then the plugin's row.

mod layers;

use globset::{Glob, GlobSet, GlobSetBuilder};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use std::collections::BTreeMap;
use std::env;
use std::num::{NonZeroU16, NonZeroU64, NonZeroUsize};
use std::path::{Path, PathBuf};
use std::time::Duration;

use crate::error::Result;
use crate::log::Level;
use crate::sys::fs::resolve;
use crate::{bail, error};

#[derive(Debug, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
pub struct Config {
    pub worktree_root: AbsolutePath,
    pub max_worktrees: NonZeroUsize,
    pub default_base_ref: String,
    pub auto_collect: bool,
    pub git_timeout_ms: Millis,
    pub merge_timeout_ms: Millis,
    pub checkout_timeout_ms: Millis,
    pub allowed_roots: Vec<AbsolutePath>,
    pub require_workspace_registration: bool,
    pub state_path: AbsolutePath,
    pub retain_job_history: usize,
    pub run_hooks: bool,
    pub integration_branches: Globs,
    pub trash_days: NonZeroU16,
    pub trash_max_bytes: u64,
    pub spares: usize,
    pub watch: bool,
    pub log_level: Level,
    pub repos: BTreeMap<AbsolutePath, RepoConfig>,
}

impl Default for Config {
    fn default() -> Self {
        Self {
            worktree_root: AbsolutePath(resolve(&home().join("worktrees"))),
            max_worktrees: const { NonZeroUsize::new(16).unwrap() },
            default_base_ref: "HEAD".into(),
            auto_collect: true,
            git_timeout_ms: Millis::new(15_000),
            merge_timeout_ms: Millis::new(120_000),
            checkout_timeout_ms: Millis::new(600_000),
            allowed_roots: Vec::new(),
            require_workspace_registration: true,
            state_path: AbsolutePath(resolve(&data_dir().join("state.json"))),
            retain_job_history: 200,
            run_hooks: false,
            integration_branches: Globs(GlobSet::empty()),
            trash_days: const { NonZeroU16::new(14).unwrap() },
            trash_max_bytes: 5 << 30,
            spares: 2,
            watch: true,
            log_level: Level::Info,
            repos: BTreeMap::new(),
        }
    }
}

/// The user's commands for one repository. A job keeps a copy, so any process runs the same ones.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
pub struct RepoConfig {
    pub setup_command: Option<String>,
    pub verify_command: Option<String>,
    pub command_timeout_ms: Millis,
    pub sandbox: bool,
}

impl Default for RepoConfig {
    fn default() -> Self {
        Self { setup_command: None, verify_command: None, command_timeout_ms: Millis::new(1_800_000), sandbox: true }
    }
}

impl Config {
    /// `row` is the plugin's configuration, or null.
    pub fn load(row: Value) -> Result<Self> {
        if !home().is_absolute() {
            bail!(InvalidConfig, "There is no home folder. Set DSH_HOME or HOME.");
        }
        let config = layers::combine(&file_path(), row)?;
        if config.state_path.is_dir() {
            bail!(InvalidConfig, "statePath is the folder {}. Name a file.", config.state_path.display());
        }
        if config.worktree_root.is_file() {
            bail!(InvalidConfig, "worktreeRoot is the file {}. Name a folder.", config.worktree_root.display());
        }
        Ok(config)
    }

    /// The entry for the first of a repository's `checkouts` that has one.
    pub fn repo(&self, checkouts: [&Path; 2]) -> RepoConfig {
        let entry = |checkout| self.repos.iter().find(|(path, _)| resolve(path) == checkout);
        checkouts.into_iter().find_map(entry).map(|(_, repo)| repo.clone()).unwrap_or_default()
    }
}

/// `$DSH_HOME`, else `~/.dsh`.
pub fn home() -> PathBuf {
    match env::var_os("DSH_HOME").filter(|home| !home.is_empty()) {
        Some(home) => std::path::absolute(expand_tilde(home.as_ref())).unwrap_or_default(),
        None => expand_tilde(Path::new("~/.dsh")),
    }
}

pub fn data_dir() -> PathBuf {
    home().join("dsh-worktrees")
}

pub fn file_path() -> PathBuf {
    data_dir().join("config.toml")
}

pub fn log_path() -> PathBuf {
    data_dir().join("daemon.log")
}

pub fn expand_tilde(path: &Path) -> PathBuf {
    match (path.strip_prefix("~"), env::home_dir()) {
        (Ok(rest), Some(home)) => home.join(rest),
        _ => path.into(),
    }
}

/// With `~` expanded and links resolved.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[serde(try_from = "String")]
pub struct AbsolutePath(PathBuf);

impl TryFrom<String> for AbsolutePath {
    type Error = String;
    fn try_from(text: String) -> Result<Self, String> {
        let path = expand_tilde(text.as_ref());
        if !path.is_absolute() {
            return Err(format!("{text:?} is not a full path; start it with / or ~/"));
        }
        Ok(Self(resolve(&path)))
    }
}

impl std::ops::Deref for AbsolutePath {
    type Target = Path;
    fn deref(&self) -> &Path {
        &self.0
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Millis(NonZeroU64);

impl Millis {
    fn new(millis: u64) -> Self {
        Self(NonZeroU64::new(millis).unwrap_or(NonZeroU64::MIN))
    }

    pub fn duration(self) -> Duration {
        Duration::from_millis(self.0.get())
    }
}

#[derive(Debug, Deserialize)]
#[serde(try_from = "Vec<String>")]
pub struct Globs(pub GlobSet);

impl TryFrom<Vec<String>> for Globs {
    type Error = globset::Error;
    fn try_from(patterns: Vec<String>) -> Result<Self, Self::Error> {
        let mut set = GlobSetBuilder::new();
        for pattern in &patterns {
            set.add(Glob::new(pattern)?);
        }
        set.build().map(Self)
    }
}

fn invalid(source: impl std::fmt::Display, problem: impl std::fmt::Display) -> error::Error {
    error!(InvalidConfig, "Invalid configuration in {source}: {problem}. Correct it and try again.")
}
