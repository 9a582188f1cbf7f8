//! Pictures of the disk, to be compared before and after a call.

use std::collections::BTreeMap;
use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use crate::support::Repo;

fn children(folder: &Path) -> Vec<PathBuf> {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    let mut paths: Vec<_> = entries.map(|entry| entry.path()).collect();
    paths.sort();
    paths
}

/// Every file and link below a folder, leaving out `.git`.
pub fn files_under(folder: &Path) -> Vec<PathBuf> {
    let visible = children(folder).into_iter().filter(|path| !path.ends_with(".git"));
    visible.flat_map(|path| if path.is_dir() && !path.is_symlink() { files_under(&path) } else { vec![path] }).collect()
}

/// A checkout's files, staged content, HEAD and stash.
#[derive(Debug, PartialEq)]
pub struct CheckoutSnapshot {
    files: BTreeMap<PathBuf, String>,
    git: String,
    own_files: Vec<String>,
}

impl CheckoutSnapshot {
    /// What git and a reader of the files would see.
    pub fn of(repo: &Repo) -> Self {
        let entry = |path: PathBuf| (path.strip_prefix(&repo.path).unwrap().to_owned(), describe(&path));
        Self {
            files: files_under(&repo.path).into_iter().map(entry).collect(),
            git: repo.sh("git ls-files --stage; git rev-parse HEAD --symbolic-full-name HEAD; git stash list"),
            own_files: Vec::new(),
        }
    }

    /// Also the bytes of the index and the configuration.
    pub fn exact(repo: &Repo) -> Self {
        let own_file = |name| describe(&repo.join(repo.git(&["rev-parse", "--git-path", name])));
        Self { own_files: ["index", "HEAD", "config"].map(own_file).into(), ..Self::of(repo) }
    }
}

fn describe(path: &Path) -> String {
    if let Ok(target) = fs::read_link(path) {
        return format!("link to {}", target.display());
    }
    let mode = fs::metadata(path).unwrap().permissions().mode();
    format!("{mode:o} {}", fs::read(path).unwrap().escape_ascii())
}

/// What the daemon may add to a repository and its home: refs, worktrees, folders and records.
#[derive(Debug, PartialEq)]
pub struct Footprint {
    refs: String,
    worktrees: Vec<PathBuf>,
    pub task_folders: Vec<PathBuf>,
    records: Vec<String>,
}

impl Footprint {
    pub fn of(repo: &Repo) -> Self {
        let world = &repo.world;
        let is_hidden = |path: &PathBuf| path.file_name().unwrap().as_encoded_bytes().starts_with(b".");
        let repositories = children(&world.worktree_root()).into_iter().filter(|path| !is_hidden(path));
        let sessions = repositories.flat_map(|path| children(&path));
        let state = if world.state_path().exists() { world.state() } else { serde_json::Value::Null };
        let records = ["tasks", "jobs"].iter().filter_map(|key| state[key].as_array()).flatten();
        Self {
            refs: repo.git(&["for-each-ref"]),
            worktrees: repo.worktrees(),
            task_folders: sessions.flat_map(|path| children(&path)).collect(),
            records: records.map(ToString::to_string).collect(),
        }
    }
}
