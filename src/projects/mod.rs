//! Long-lived worktrees for the sidebar, and the daemon's half of the session tools.

mod add;
mod fork;
mod gitignore;
mod notes;
mod remove;
pub mod sessions;
mod tree;

pub use add::add;
pub use fork::{create, fork};
pub use notes::{forget, note};
pub use remove::remove;
pub use tree::{overview, repo_info, tasks, tree};

use std::path::PathBuf;

use crate::api::RawPath;
use crate::engine::Call;
use crate::error::Result;
use crate::git::discover;
use crate::sys::fs::resolve;

/// Where new worktrees go by default, in the main checkout.
const WORKTREE_FOLDER: &str = ".worktree";

/// A folder that passes the gate, or any worktree of a repository that does.
fn admit_folder(call: &Call, path: &RawPath) -> Result<PathBuf> {
    call.admit_path(path).or_else(|refusal| {
        let path = resolve(&call.caller.cwd.join(path));
        let found = discover(&call.git, &path).ok().filter(|found| found.is_acknowledged && *found.place.path == path);
        found.filter(|found| call.admit(&found.repo).is_ok()).map(|_| path).ok_or(refusal)
    })
}
