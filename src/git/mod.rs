//! The git port: the only code that knows git. git gives the answers; git2 takes the shortcuts
//! that are known to be the same, and any git2 error falls back to git.

mod command;
mod commit;
mod confine;
mod discover;
mod history;
mod index;
mod merge;
mod refs;
mod registry;
mod rescue;
mod settings;
mod snapshot;
mod status;
mod submodules;
mod trees;
mod version;
mod worktree;
mod write_tree;

pub use command::{INHERITED_VARIABLES, Limit};
pub use confine::Rights;
pub use discover::{Discovered, discover};
pub use index::{Index, IndexEntry};
pub use merge::TreeMerge;
pub use refs::is_valid_branch;
pub use registry::Registered;
pub use rescue::Anchors;
pub use settings::Settings;
pub use snapshot::Scratch;
pub use status::{FileStatus, GitStatus};
pub use trees::{Edit, TreeChange};
pub use version::Version;
pub use worktree::{Head, Worktree};

use serde::{Deserialize, Serialize};
use std::path::PathBuf;
use std::sync::{Arc, Mutex, Once, OnceLock};
use std::time::Duration;

use crate::api::RawPath;
use crate::error::Result;
use crate::log::Log;
use crate::sys::{Cancel, locked};

/// How git is run on behalf of one call.
#[derive(Clone)]
pub struct Git {
    pub version: Version,
    pub short_timeout: Duration,
    pub merge_timeout: Duration,
    pub checkout_timeout: Duration,
    pub rights: Rights,
    pub cancel: Cancel,
    pub log: Log,
    /// A private folder for temporary files.
    pub scratch: PathBuf,
}

/// A repository as our records name it.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct RepoRef {
    /// The main checkout, or the git directory of a bare repository.
    pub root: RawPath,
    /// The git directory that all its worktrees share.
    pub common: RawPath,
}

/// A checkout as our records name it. Its `.git` file is an agent's to edit, so it is never read.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Place {
    pub path: RawPath,
    /// Its own git directory, with its HEAD and index.
    pub admin: RawPath,
}

impl Place {
    pub fn exists(&self) -> bool {
        self.has_folder() && self.admin.is_dir()
    }

    /// The name of git's record of it. For the checkouts that we make, that is their id.
    pub fn name(&self) -> String {
        String::from_utf8_lossy(self.admin.name()).into_owned()
    }

    /// A link in its place does not count.
    pub fn has_folder(&self) -> bool {
        self.path.symlink_metadata().is_ok_and(|found| found.is_dir())
    }
}

pub struct Repo {
    pub git: Git,
    pub at: RepoRef,
    pub settings: Arc<Settings>,
    /// It lies inside a checkout, so whoever works there may have made it.
    is_nested: bool,
    library: OnceLock<Option<Mutex<git2::Repository>>>,
}

impl Git {
    pub fn open(&self, at: &RepoRef) -> Result<Repo> {
        let settings = Settings::load(self, &at.common, &at.common)?;
        Ok(Repo { git: self.clone(), at: at.clone(), settings, is_nested: false, library: OnceLock::new() })
    }
}

impl Repo {
    /// The same repository, for steps that must run to their end: rolling back, or landing.
    pub fn uninterrupted(&self) -> Repo {
        let git = Git { cancel: Cancel::default(), ..self.git.clone() };
        Repo {
            git,
            at: self.at.clone(),
            settings: self.settings.clone(),
            is_nested: self.is_nested,
            library: OnceLock::new(),
        }
    }

    /// `None` means: ask git.
    fn shortcut<T>(&self, read: impl FnOnce(&git2::Repository) -> Result<T, git2::Error>) -> Option<T> {
        let library = self.library.get_or_init(|| {
            configure_library();
            // Opened at the common directory, as git2 misreads a shallow clone from a linked worktree.
            let library = git2::Repository::open_bare(&self.at.common).ok()?;
            (!self.has_replace_refs(&library)).then(|| Mutex::new(library))
        });
        read(&locked(library.as_ref()?)).ok()
    }

    /// A shortcut that writes, which git2 may only where it does as git would.
    fn write_shortcut<T>(&self, write: impl FnOnce(&git2::Repository) -> Result<T, git2::Error>) -> Option<T> {
        if self.git.rights.run_hooks || self.settings.is_shared() { None } else { self.shortcut(write) }
    }
}

fn configure_library() {
    static CONFIGURED: Once = Once::new();
    CONFIGURED.call_once(|| {
        // SAFETY: these set libgit2's globals, and `Once` holds back every other use of it until then.
        unsafe {
            git2::opts::strict_hash_verification(false);
            git2::opts::strict_object_creation(false);
            // Objects and refs are on disk before a success is reported.
            libgit2_sys::git_libgit2_opts(libgit2_sys::GIT_OPT_ENABLE_FSYNC_GITDIR as _, 1);
            // Pack windows count as resident memory while a call has them mapped.
            let _ = git2::opts::set_mwindow_size(32 << 20);
        }
    });
}

impl crate::api::Oid {
    fn raw(&self) -> Result<git2::Oid, git2::Error> {
        let format = if self.len() == 64 { git2::ObjectFormat::Sha256 } else { git2::ObjectFormat::Sha1 };
        git2::Oid::from_str_ext(self, format)
    }
}

impl From<git2::Oid> for crate::api::Oid {
    fn from(oid: git2::Oid) -> Self {
        Self(oid.to_string())
    }
}

/// The records of `-z` output.
fn records(output: &[u8]) -> impl Iterator<Item = &[u8]> {
    output.split(|byte| *byte == 0).filter(|record| !record.is_empty())
}

fn nul_separated<'a>(paths: impl IntoIterator<Item = &'a RawPath>) -> Vec<u8> {
    paths.into_iter().flat_map(|path| path.bytes().iter().chain(&[0])).copied().collect()
}

/// For the places where git reads one path a line.
fn quoted_line(path: &RawPath) -> Vec<u8> {
    gix_quote::ansi_c::quote(path.bytes().into()).iter().chain(b"\n").copied().collect()
}
