//! One pass over a checkout that finds every path on which git could have something to say.
//! It judges nothing: git does, and need look at these paths alone.

use rustix::fs::{AtFlags, Dir, FileType, Mode, OFlags, open, openat, statat};
use std::collections::BTreeSet;
use std::os::fd::OwnedFd;
use std::path::Path;

use crate::api::RawPath;
use crate::error::{IoContext, Result};
use crate::git::{Index, IndexEntry};
use crate::sys::parallel_map;

/// A folder that has tracked files at or below it.
pub struct Folder<'a> {
    pub path: &'a [u8],
    /// `None` for a folder.
    children: Vec<(&'a [u8], Option<IndexEntry<'a>>)>,
}

/// Parents come before their children.
pub fn folders(index: &Index) -> Vec<Folder<'_>> {
    let mut folders = vec![Folder { path: b"", children: Vec::new() }];
    // The index is sorted, so each folder's entries are together. Each item is a folder and where its names start.
    let mut open = vec![(0, 0)];
    for entry in index.entries() {
        let is_inside = |folder: &[u8]| entry.path.starts_with(folder) && entry.path.get(folder.len()) == Some(&b'/');
        while open.len() > 1 && !is_inside(folders[open[open.len() - 1].0].path) {
            open.pop();
        }
        let (mut at, mut start) = open[open.len() - 1];
        while let Some(length) = entry.path[start..].iter().position(|byte| *byte == b'/') {
            folders[at].children.push((&entry.path[start..start + length], None));
            folders.push(Folder { path: &entry.path[..start + length], children: Vec::new() });
            (at, start) = (folders.len() - 1, start + length + 1);
            open.push((at, start));
        }
        folders[at].children.push((&entry.path[start..], Some(entry)));
    }
    folders
}

/// The paths that the index does not vouch for: changed, missing or unknown to it.
/// An unknown folder is one path, and is not entered.
pub fn sweep(root: &Path, index: &Index, folders: &[Folder]) -> Result<BTreeSet<RawPath>> {
    let top = open(root, OFlags::DIRECTORY | OFlags::CLOEXEC, Mode::empty()).during("open", root)?;
    let found = parallel_map(folders, 64, |folder| {
        sweep_folder(&top, folder, index).unwrap_or_else(|_| vec![folder.path.into()])
    });
    Ok(outermost(found.into_iter().flatten().collect()))
}

fn sweep_folder(top: &OwnedFd, folder: &Folder, index: &Index) -> rustix::io::Result<Vec<RawPath>> {
    let mut children = folder.children.clone();
    children.sort_by_key(|(name, _)| *name);
    children.dedup_by_key(|(name, _)| *name);
    let mut is_seen = vec![false; children.len()];
    let mut suspects = Vec::new();
    let path = if folder.path.is_empty() { b"." } else { folder.path };
    let mut listing = match openat(top, path, OFlags::DIRECTORY | OFlags::NOFOLLOW | OFlags::CLOEXEC, Mode::empty()) {
        // Whoever lists its parent reports that.
        Err(rustix::io::Errno::NOENT) => return Ok(suspects),
        opened => Dir::new(opened?)?,
    };
    while let Some(found) = listing.read() {
        let found = found?;
        let name = found.file_name().to_bytes();
        if name == b"." || name == b".." || name == b".git" && folder.path.is_empty() {
            continue;
        }
        let stat = || statat(listing.fd()?, found.file_name(), AtFlags::SYMLINK_NOFOLLOW);
        let is_vouched_for = children.binary_search_by_key(&name, |(name, _)| name).is_ok_and(|at| {
            is_seen[at] = true;
            match (children[at].1, found.file_type()) {
                (Some(entry), _) => stat().is_ok_and(|file| entry.vouches_for(&file, index)),
                (None, FileType::Unknown) => stat().is_ok_and(|file| FileType::from_raw_mode(file.st_mode).is_dir()),
                (None, kind) => kind.is_dir(),
            }
        });
        if !is_vouched_for {
            suspects.push(RawPath::from(folder.path).child(name));
        }
    }
    let missing = children
        .iter()
        .zip(is_seen)
        .filter(|((_, entry), is_seen)| !is_seen && !entry.is_some_and(|entry| entry.may_be_absent()));
    suspects.extend(missing.map(|((name, _), _)| RawPath::from(folder.path).child(name)));
    Ok(suspects)
}

pub fn covers(paths: &BTreeSet<RawPath>, path: &RawPath) -> bool {
    paths.contains(path) || paths.contains(&RawPath::default()) || path.folders().any(|folder| paths.contains(&folder))
}

/// Without the paths that lie inside another.
pub fn outermost(paths: BTreeSet<RawPath>) -> BTreeSet<RawPath> {
    paths.iter().filter(|path| !path.folders().any(|folder| paths.contains(&folder))).cloned().collect()
}
