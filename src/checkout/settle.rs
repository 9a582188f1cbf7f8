//! Settles a fresh index. git compares times by the second, so it rereads, at every status, each
//! file written in the same second as the index, and a sandboxed agent cannot refresh that.
//!
//! Once that second is over, any further edit gets a later time. So if a sweep begun after it finds
//! the files unchanged, the index is true as of the sweep's start, and may be given that time.
//! That takes no lock, and an index that git has since replaced is not affected.

use rustix::fs::{AtFlags, CWD, Timespec, Timestamps, UTIME_NOW, utimensat};
use std::collections::BTreeSet;
use std::os::unix::fs::MetadataExt;
use std::time::{Duration, UNIX_EPOCH};

use super::sweep::{covers, folders, sweep};
use crate::api::RawPath;
use crate::error::{IoContext, Result};
use crate::git::{Index, IndexEntry, Worktree};
use crate::sys::platform::file_clock;

const FEW_FILES: usize = 128;

fn racy(index: &Index) -> impl Iterator<Item = IndexEntry<'_>> {
    index.entries().filter(|entry| !entry.is_submodule() && entry.modified_at().as_secs() >= index.written_at.as_secs())
}

/// When the last second that git distrusts is over. `None` if the index is settled.
fn safe_from(index: &Index) -> Option<Duration> {
    racy(index).map(|entry| Duration::from_secs(entry.modified_at().as_secs() + 1)).max()
}

fn is_due(index: &Index, now: Duration) -> bool {
    safe_from(index).is_some_and(|safe_from| now >= safe_from)
}

/// Whether to settle before git stages anything. Each collect leaves a few racy files, which git rereads in no time.
pub(super) fn would_pay_off(index: &Index, now: Duration) -> bool {
    racy(index).nth(FEW_FILES).is_some() && is_due(index, now)
}

/// Waits for the second to end. True if the index was changed.
pub fn settle(worktree: &Worktree) -> Result<bool> {
    let Some(safe_from) = safe_from(&worktree.index()?) else { return Ok(false) };
    let wait = safe_from.saturating_sub(file_clock());
    if wait > Duration::from_secs(2) {
        return Ok(false);
    }
    if !wait.is_zero() {
        std::thread::sleep(wait + Duration::from_millis(15));
    }
    settle_if_due(worktree)
}

pub fn settle_if_due(worktree: &Worktree) -> Result<bool> {
    let (index, started) = (worktree.index()?, file_clock());
    if !is_due(&index, started) {
        return Ok(false);
    }
    after_sweep(worktree, &index, &sweep(worktree.path(), &index, &folders(&index))?, started)
}

pub(super) fn after_sweep(
    worktree: &Worktree,
    index: &Index,
    suspects: &BTreeSet<RawPath>,
    started: Duration,
) -> Result<bool> {
    if !is_due(index, started) {
        return Ok(false);
    }
    // git sees another size or another second by itself. Only these would hide behind a later index.
    let looks_unchanged = |entry: &IndexEntry| {
        let path = RawPath::from(entry.path);
        covers(suspects, &path)
            && worktree.path().join(path).symlink_metadata().is_ok_and(|file| {
                file.len() as u32 == entry.size() && file.mtime() as u64 == entry.modified_at().as_secs()
            })
    };
    // Dating such an edit to now makes it one that git sees.
    let now = Timespec { tv_sec: 0, tv_nsec: UTIME_NOW };
    for edited in worktree.differing(racy(index).filter(looks_unchanged))? {
        let (file, times) = (worktree.path().join(edited), Timestamps { last_access: now, last_modification: now });
        if utimensat(CWD, &file, &times, AtFlags::SYMLINK_NOFOLLOW).is_err() {
            return Ok(false);
        }
    }
    index.file.set_modified(UNIX_EPOCH + started).during("touch", &worktree.index_path)?;
    Ok(true)
}
