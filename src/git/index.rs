//! Reads an index, to learn which files git needs to look at. Only git writes one.

use gix_index::entry::{Flags, Mode, Stage};
use rustix::fs::FileType;
use std::fs::File;
use std::os::unix::fs::MetadataExt;
use std::time::Duration;

use super::Worktree;
use crate::api::{Oid, RawPath};
use crate::error;
use crate::error::{IoContext, Result};
use crate::sys::fs::Stamp;

pub struct Index {
    pub(super) state: gix_index::State,
    /// The file that was read. git replaces an index and never edits one.
    pub file: File,
    pub stamp: Stamp,
    pub written_at: Duration,
}

#[derive(Clone, Copy)]
pub struct IndexEntry<'a> {
    pub path: &'a [u8],
    raw: &'a gix_index::Entry,
}

impl Worktree<'_> {
    pub fn index(&self) -> Result<Index> {
        let hash = if self.settings.is_sha256() { gix_hash::Kind::Sha256 } else { gix_hash::Kind::Sha1 };
        let path = &self.index_path;
        loop {
            let file = File::open(path).during("read the index", path)?;
            let metadata = file.metadata().during("read the index", path)?;
            let options = gix_index::decode::Options { thread_limit: Some(1), ..Default::default() };
            let parsed = gix_index::File::at(path, hash, true, options).map_err(|cause| {
                let (index, folder) = (RawPath::from(path.as_path()), self.path());
                error!(GitFailed, "The index {index} cannot be read: {cause}. Run `git status` in {folder} to see why.")
            })?;
            let stamp = Stamp::from(&metadata);
            if Stamp::of(path) == Some(stamp) {
                let written_at = Duration::new(metadata.mtime() as u64, metadata.mtime_nsec() as u32);
                return Ok(Index { state: parsed.into(), file, stamp, written_at });
            }
            self.repo.git.cancel.check()?;
        }
    }
}

impl Index {
    /// Sorted by path.
    pub fn entries(&self) -> impl Iterator<Item = IndexEntry<'_>> {
        self.state.entries().iter().map(|raw| self.entry(raw))
    }

    fn entry<'a>(&'a self, raw: &'a gix_index::Entry) -> IndexEntry<'a> {
        let path: &[u8] = raw.path(&self.state);
        // A sparse index has whole folders as entries.
        IndexEntry { path: path.strip_suffix(b"/").unwrap_or(path), raw }
    }

    /// Every stage of `path`.
    pub fn stages(&self, path: &RawPath) -> impl Iterator<Item = IndexEntry<'_>> {
        let range = self.state.entry_range(path.bytes().into()).unwrap_or_default();
        self.state.entries()[range].iter().map(|raw| self.entry(raw))
    }

    pub fn get(&self, path: &RawPath) -> Option<IndexEntry<'_>> {
        self.stages(path).next()
    }

    pub fn has_folder(&self, path: &RawPath) -> bool {
        self.state.prefixed_entries_range(path.child(b"").bytes().into()).is_some()
    }

    pub fn unmerged(&self) -> Vec<RawPath> {
        let mut paths: Vec<RawPath> =
            self.entries().filter(|entry| entry.is_unmerged()).map(|entry| entry.path.into()).collect();
        paths.dedup();
        paths
    }

    /// The paths whose entries are not the same in `earlier`.
    pub fn changed_since(&self, earlier: &Index) -> Vec<RawPath> {
        let is_same = |a: &IndexEntry, b: &IndexEntry| {
            (a.raw.id, a.raw.mode, a.raw.flags, a.raw.stat) == (b.raw.id, b.raw.mode, b.raw.flags, b.raw.stat)
        };
        let (mut now, mut then) = (self.entries().peekable(), earlier.entries().peekable());
        let mut changed = Vec::new();
        while let Some(path) = now.peek().into_iter().chain(then.peek()).map(|entry| entry.path).min() {
            match (now.next_if(|entry| entry.path == path), then.next_if(|entry| entry.path == path)) {
                (Some(now), Some(then)) if is_same(&now, &then) => {}
                _ => changed.push(path.into()),
            }
        }
        changed
    }
}

impl IndexEntry<'_> {
    pub fn oid(&self) -> Oid {
        Oid(self.raw.id.to_string())
    }

    pub fn size(&self) -> u32 {
        self.raw.stat.size
    }

    pub fn modified_at(&self) -> Duration {
        Duration::new(self.raw.stat.mtime.secs.into(), self.raw.stat.mtime.nsecs)
    }

    pub fn is_submodule(&self) -> bool {
        self.raw.mode == Mode::COMMIT
    }

    pub fn is_link(&self) -> bool {
        self.raw.mode == Mode::SYMLINK
    }

    pub fn is_executable(&self) -> bool {
        self.raw.mode == Mode::FILE_EXECUTABLE
    }

    pub fn is_unmerged(&self) -> bool {
        self.raw.stage() != Stage::Unconflicted
    }

    pub fn is_base_of_conflict(&self) -> bool {
        self.raw.stage() == Stage::Base
    }

    /// Outside a sparse checkout, so meant to be missing.
    pub fn may_be_absent(&self) -> bool {
        self.raw.flags.contains(Flags::SKIP_WORKTREE)
    }

    /// git has been told not to look at the file.
    pub fn is_hidden(&self) -> bool {
        self.raw.flags.intersects(Flags::SKIP_WORKTREE | Flags::ASSUME_VALID)
    }

    /// Whether the file is certainly what git recorded. This is git's own test, to the nanosecond:
    /// a file written no earlier than the index may have changed again within the same tick.
    #[allow(clippy::unnecessary_cast, reason = "the widths of stat's fields differ between systems")]
    pub fn vouches_for(&self, file: &rustix::fs::Stat, index: &Index) -> bool {
        let known = &self.raw.stat;
        let seen = (file.st_mtime as u32, file.st_mtime_nsec as u32, file.st_ctime as u32, file.st_ctime_nsec as u32);
        seen == (known.mtime.secs, known.mtime.nsecs, known.ctime.secs, known.ctime.nsecs)
            && (file.st_ino as u32, file.st_size as u32) == (known.ino, known.size)
            && self.modified_at() < index.written_at
            // git zeroes the size of an entry that it has found out of date.
            && (known.size != 0 || self.raw.id.is_empty_blob())
            && match FileType::from_raw_mode(file.st_mode) {
FileType::RegularFile if file.st_mode & 0o100 != 0 => self.is_executable(),
FileType::RegularFile => self.raw.mode == Mode::FILE,
kind => kind.is_symlink() && self.is_link(),
}
            && !self.is_unmerged()
            && !self.raw.flags.contains(Flags::INTENT_TO_ADD)
    }
}
