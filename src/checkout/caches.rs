//! Tells folders that a tool can rebuild from those that may hold somebody's work.

use std::path::{Path, PathBuf};

use crate::sys::fs::walk;

const NAMES: [&str; 6] = ["node_modules", "__pycache__", ".pytest_cache", ".mypy_cache", ".ruff_cache", ".turbo"];

pub fn is_cache(path: &Path) -> bool {
    let has_name = path.file_name().is_some_and(|name| NAMES.iter().any(|known| name == *known));
    path.symlink_metadata().is_ok_and(|found| found.is_dir()) && (has_name || path.join("CACHEDIR.TAG").is_file())
}

/// The checkouts at and under `path`.
pub fn repositories_in(path: &Path) -> Vec<PathBuf> {
    let mut found = Vec::new();
    let mut entries = walk(path);
    while let Some(entry) = entries.next() {
        let Some(dot_git) = entry.ok().filter(|entry| entry.file_name() == ".git") else { continue };
        found.extend(dot_git.path().parent().map(PathBuf::from));
        if dot_git.file_type().is_dir() {
            entries.skip_current_dir();
        }
    }
    found
}
