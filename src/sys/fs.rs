//! Files: durable writes, safe moves, and noticing change.

use serde::{Deserialize, Serialize};
use std::fs::{self, DirBuilder, File, Metadata, OpenOptions};
use std::io::{self, ErrorKind, Write};
use std::os::unix::fs::{DirBuilderExt, MetadataExt, OpenOptionsExt, PermissionsExt};
use std::path::{Path, PathBuf};
use std::time::Duration;

use crate::error::{IoContext, Result};

pub fn private_file() -> OpenOptions {
    let mut options = OpenOptions::new();
    options.create(true).mode(0o600);
    options
}

pub fn create_private_dir(path: &Path) -> Result<()> {
    private_dirs(path).during("create", path)
}

fn private_dirs(path: &Path) -> io::Result<()> {
    DirBuilder::new().recursive(true).mode(0o700).create(path)
}

/// Runs `make`, creating the folder of `path` if it is missing. Empty folders are tidied away by
/// other processes, so it may go missing more than once.
pub fn in_folder_of<T>(path: &Path, mut make: impl FnMut() -> io::Result<T>) -> io::Result<T> {
    for _ in 0..5 {
        match make() {
            Err(error) if error.kind() == ErrorKind::NotFound => match private_dirs(parent(path)) {
                Err(error) if error.kind() != ErrorKind::NotFound => return Err(error),
                _ => {}
            },
            outcome => return outcome,
        }
    }
    make()
}

pub fn parent(path: &Path) -> &Path {
    path.parent().unwrap_or(path)
}

pub fn with_suffix(path: &Path, suffix: &str) -> PathBuf {
    let mut name = path.as_os_str().to_owned();
    name.push(suffix);
    name.into()
}

/// Replaces a file whole or not at all, and on disk. The caller holds a lock for `path`.
pub fn write_atomic(path: &Path, contents: &[u8]) -> Result<()> {
    let temporary = with_suffix(path, ".tmp");
    let write = || {
        let mut file = in_folder_of(path, || private_file().write(true).truncate(true).open(&temporary))?;
        file.write_all(contents)?;
        file.sync_all()?;
        fs::rename(&temporary, path)?;
        File::open(parent(path))?.sync_all()
    };
    write().inspect_err(|_| drop(fs::remove_file(&temporary))).during("write", path)
}

pub fn rename(from: &Path, to: &Path) -> io::Result<()> {
    from.symlink_metadata()?;
    in_folder_of(to, || fs::rename(from, to))
}

/// Copies a file with its modification time, by reflink where the file system can.
pub fn copy_file(from: &Path, to: &Path) -> io::Result<()> {
    let modified = from.metadata()?.modified()?;
    reflink_copy::reflink_or_copy(from, to)?;
    File::open(to)?.set_modified(modified)
}

pub fn exists(path: &Path) -> bool {
    path.symlink_metadata().is_ok()
}

/// The entries of a folder, or none if it cannot be read.
pub fn children(folder: &Path) -> Vec<PathBuf> {
    fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path()).collect()
}

/// Everything at and under `root`, without following links.
pub fn walk(root: &Path) -> walkdir::IntoIter {
    walkdir::WalkDir::new(root).follow_root_links(false).into_iter()
}

/// Deletes a tree for good, read-only folders (Go's module cache) included. Links are not followed.
pub fn remove_tree(root: &Path) -> Result<()> {
    if fs::remove_dir_all(root).is_ok() || !exists(root) {
        return Ok(());
    }
    for folder in walk(root).flatten().filter(|entry| entry.file_type().is_dir()) {
        let _ = fs::set_permissions(folder.path(), fs::Permissions::from_mode(0o700));
    }
    fs::remove_dir_all(root).during("delete", root)
}

/// Removes the empty folders above `path`, stopping below `top`.
pub fn remove_empty_parents(path: &Path, top: &Path) {
    let mut parents = path.ancestors().skip(1).take_while(|folder| folder.starts_with(top) && *folder != top);
    let _ = parents.try_for_each(fs::remove_dir);
}

/// Resolves links in the part of `path` that exists.
pub fn resolve(path: &Path) -> PathBuf {
    match (fs::canonicalize(path), path.components().next_back()) {
        (Ok(resolved), _) => resolved,
        (_, Some(std::path::Component::Normal(name))) => resolve(parent(path)).join(name),
        (_, Some(std::path::Component::ParentDir)) => parent(&resolve(parent(path))).into(),
        _ => path.into(),
    }
}

pub fn age(path: &Path) -> Option<Duration> {
    path.symlink_metadata().ok()?.modified().ok()?.elapsed().ok()
}

/// Differs after a file has been written, touched or replaced.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Stamp(u64, u64, i64, i64);

impl Stamp {
    pub fn of(path: &Path) -> Option<Self> {
        path.metadata().ok().as_ref().map(Self::from)
    }

    /// On the scale of [`file_clock`](super::platform::file_clock).
    pub fn changed_at(self) -> Duration {
        Duration::new(self.2 as u64, self.3 as u32)
    }
}

impl From<&Metadata> for Stamp {
    fn from(metadata: &Metadata) -> Self {
        Self(metadata.ino(), metadata.len(), metadata.ctime(), metadata.ctime_nsec())
    }
}
