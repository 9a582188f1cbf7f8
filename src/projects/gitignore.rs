//! The one edit that is ever made to the user's own checkout.

use bstr::ByteSlice;
use std::fs::OpenOptions;
use std::io::{Read, Write};

use super::WORKTREE_FOLDER;
use crate::api::RawPath;
use crate::bail;
use crate::engine::Call;
use crate::error::{IoContext, Result};
use crate::git::{Place, Repo};

/// Whether the line had to be added.
pub fn ignore_worktree_folder(call: &Call, repo: &Repo) -> Result<bool> {
    let (pattern, path) = (format!("{WORKTREE_FOLDER}/"), repo.at.root.join(".gitignore"));
    let main = repo.worktree(&Place { path: repo.at.root.clone(), admin: repo.at.common.clone() })?;
    if !main.ignored_among(&[RawPath::from(WORKTREE_FOLDER.as_bytes())])?.is_empty() {
        return Ok(false);
    }
    // An agent may have put a link there, and the daemon is not sandboxed.
    if path.symlink_metadata().is_ok_and(|found| !found.is_file()) {
        bail!(IoError, "{} is a link or not a plain file. Have git ignore {pattern} yourself.", RawPath::from(path));
    }
    let _one_writer = call.engine.store.locks.repo(&repo.at)?;
    let mut file = OpenOptions::new().read(true).append(true).create(true).open(&path).during("open", &path)?;
    let mut old = Vec::new();
    file.read_to_end(&mut old).during("read", &path)?;
    if old.lines().any(|line| line == pattern.as_bytes()) {
        return Ok(false);
    }
    let newline = if old.contains_str("\r\n") { "\r\n" } else { "\n" };
    let lead = if old.is_empty() || old.ends_with(b"\n") { "" } else { newline };
    file.write_all(format!("{lead}{pattern}{newline}").as_bytes()).during("write", &path)?;
    Ok(true)
}
