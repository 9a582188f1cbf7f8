//! The only code that deletes what somebody may have worked in. It runs in the background.

use jiff::Timestamp;
use std::fs;
use std::path::Path;
use walkdir::os::unix::MetadataExt;

use super::caches::{is_cache, repositories_in};
use super::provision::changed_copies;
use super::sweep::{covers, folders, sweep};
use super::trash::DAY;
use super::{Trash, TrashRecord};
use crate::api::{RawPath, TrashKind, random_id};
use crate::error::Result;
use crate::fault;
use crate::git::{Git, Repo};
use crate::store::{Store, TaskLock};
use crate::sys::fs::{children, exists, remove_tree, walk};
use crate::sys::map_on_threads;

const DOOMED: &str = "purging";

enum Contents {
    /// Commits, unchanged copies and caches.
    Replaceable,
    Leftovers,
    /// Changes that the check before the removal did not see.
    Work,
}

impl Trash {
    /// Deletes what holds nothing, what has expired, and merged tasks' leftovers over the size limit.
    pub fn purge(&self, git: &Git, store: &Store) -> Result<()> {
        let records = self.all();
        let now = Timestamp::now();
        for record in &records {
            let entry = &record.entry;
            let expires = if entry.merged { entry.removed_at + self.keep_for } else { entry.kept_until };
            if now > expires {
                self.with_record(git, store, record, "expired", Self::delete)?;
            } else if record.bytes.is_none() {
                self.with_record(git, store, record, "examined", Self::examine)?;
            }
        }
        let records = self.all();
        let mut total: u64 = records.iter().filter_map(|record| record.bytes).sum();
        for record in records.iter().filter(|record| record.entry.merged && now > record.entry.removed_at + DAY) {
            if let Some(bytes) = record.bytes.filter(|bytes| *bytes > 0 && total > self.max_bytes) {
                self.with_record(git, store, record, "evicted", Self::delete)?;
                total -= bytes;
            }
        }
        self.delete_doomed()
    }

    /// One entry's trouble is logged, and does not keep the others from their turn.
    fn with_record(
        &self,
        git: &Git,
        store: &Store,
        seen: &TrashRecord,
        outcome: &str,
        act: impl FnOnce(&Self, Option<&Repo>, TrashRecord, &TaskLock) -> Result<()>,
    ) -> Result<()> {
        git.cancel.check()?;
        let Some(lock) = self.locks.idle_task(seen.id())? else { return Ok(()) };
        let is_in_transit = store.read()?.tasks.iter().any(|task| *task.id == *seen.id());
        let record =
            self.find(seen.id())?.filter(|now| now.entry == seen.entry && now.bytes == seen.bytes && !is_in_transit);
        let Some(record) = record else { return Ok(()) };
        let event = git.log.event("trash").field("repo", &record.repo.root).field("task", &record.entry.task);
        let event = event.field("id", record.id());
        match act(self, git.open(&record.repo).ok().as_ref(), record, &lock) {
            Ok(()) if outcome == "examined" => event.debug().end(outcome),
            Ok(()) => event.end(outcome),
            Err(error) => event.fail(&error),
        }
        Ok(())
    }

    fn examine(&self, repo: Option<&Repo>, mut record: TrashRecord, lock: &TaskLock) -> Result<()> {
        if record.entry.kind == TrashKind::Scene
            && record.entry.merged
            && !exists(&record.tree)
            && !exists(&record.place.admin)
        {
            // A purge was stopped halfway through it.
            return self.delete(repo, record, lock);
        }
        if record.entry.kind != TrashKind::Task && !exists(&record.tree) && record.place.exists() {
            // Its removal never got as far as moving it.
            return self.forget(repo, &record, lock);
        }
        if exists(&record.tree) {
            self.finish_removal(&record, lock)?;
        }
        let contents =
            match repo.filter(|_| record.entry.merged && exists(&record.tree)).map(|repo| contents(repo, &record)) {
                Some(Err(error)) if error.is_stop() => return Err(error),
                Some(Ok(contents)) => contents,
                _ => Contents::Leftovers,
            };
        fault::point("purge.examined");
        match contents {
            Contents::Replaceable if record.entry.kind == TrashKind::Scene => return self.delete(repo, record, lock),
            Contents::Replaceable => self.doom(&record)?,
            Contents::Leftovers => {}
            Contents::Work => {
                record.entry.merged = false;
                record.entry.kept_until = record.entry.removed_at + self.keep_for;
            }
        }
        record.bytes = Some(disk_usage(&record.tree) + disk_usage(&record.admin()));
        self.save(&record)
    }

    fn delete(&self, repo: Option<&Repo>, record: TrashRecord, lock: &TaskLock) -> Result<()> {
        self.doom(&record)?;
        self.forget(repo, &record, lock)
    }

    /// Renamed first, so that a restore finds all of the files or none.
    fn doom(&self, record: &TrashRecord) -> Result<()> {
        if fs::rename(&record.tree, self.bin().join(random_id(DOOMED))).is_err() {
            remove_tree(&record.tree)?;
        }
        fault::point("purge.doomed");
        remove_tree(&record.admin())
    }

    fn delete_doomed(&self) -> Result<()> {
        let is_doomed = |path: &std::path::PathBuf| RawPath::from(path.as_path()).name().starts_with(DOOMED.as_bytes());
        let doomed: Vec<_> = children(&self.bin()).into_iter().filter(is_doomed).collect();
        let delete = |doomed: &std::path::PathBuf| match self.locks.chore(&doomed.to_string_lossy())? {
            Some(_deleter) => remove_tree(doomed),
            None => Ok(()),
        };
        map_on_threads(&doomed, doomed.len(), delete).into_iter().collect()
    }
}

/// By a full scan.
fn contents(repo: &Repo, record: &TrashRecord) -> Result<Contents> {
    let checkout = repo.unregistered(&record.tree, &record.admin().join("index"));
    let (index, Some(head)) = (checkout.index()?, &record.head) else { return Ok(Contents::Leftovers) };
    let suspects = sweep(&record.tree, &index, &folders(&index))?;
    let tracked = index.entries().filter(|entry| !entry.is_submodule() && covers(&suspects, &entry.path.into()));
    let is_staged = index.tree() != Some(repo.tree_of(head)?) && !checkout.staged_since(head)?.is_empty();
    if is_staged || !checkout.differing(tracked)?.is_empty() {
        // A dropped scene has git's own half-done merge in it.
        return Ok(if record.entry.kind == TrashKind::Scene { Contents::Leftovers } else { Contents::Work });
    }
    let strangers: Vec<_> =
        suspects.into_iter().filter(|path| index.get(path).is_none_or(|entry| entry.is_submodule())).collect();
    let ignored = checkout.ignored_among(&strangers)?;
    let is_spent = |path: &RawPath| holds_nothing(record, path);
    let is_replaceable = strangers.iter().all(is_spent)
        && changed_copies(&record.tree, &record.provisions).is_empty()
        && !record.has_side_history
        && !exists(&record.admin().join("modules"));
    let is_unseen_file =
        |path: &RawPath| !ignored.contains(path) && !is_spent(path) && record.tree.join(path).is_file();
    Ok(match is_replaceable {
        true => Contents::Replaceable,
        false if record.entry.saved_total == 0 && strangers.iter().any(is_unseen_file) => Contents::Work,
        false => Contents::Leftovers,
    })
}

fn holds_nothing(record: &TrashRecord, path: &RawPath) -> bool {
    let full = record.tree.join(path);
    match full.symlink_metadata() {
        Err(error) => error.kind() == std::io::ErrorKind::NotFound,
        Ok(_) if is_cache(&full) => repositories_in(&full).is_empty(),
        Ok(_) if record.provisions.is_copy(path) => true,
        Ok(found) => {
            let is_spent = |entry: std::io::Result<fs::DirEntry>| {
                entry.is_ok_and(|entry| holds_nothing(record, &path.child(entry.file_name().as_encoded_bytes())))
            };
            found.is_dir() && fs::read_dir(&full).is_ok_and(|mut entries| entries.all(is_spent))
        }
    }
}

fn disk_usage(root: &Path) -> u64 {
    walk(root).flatten().filter_map(|entry| entry.metadata().ok()).map(|found| found.blocks() * 512).sum()
}
