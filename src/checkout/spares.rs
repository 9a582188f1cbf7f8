//! Checkouts made ahead of need. Each is fresh, unknown to git, and claimed by one rename.

use serde::{Deserialize, Serialize};
use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

use super::copy::Copier;
use super::layout::repo_folder;
use super::settle::settle;
use crate::api::{Oid, random_id};
use crate::config::Config;
use crate::error::{IoContext, Result};
use crate::fault;
use crate::git::{Repo, Worktree};
use crate::store::Locks;
use crate::sys::fs::{age, children, copy_file, create_private_dir, remove_tree, rename, write_atomic};
use crate::sys::platform::{boot_id, disk_space};

const UNUSED_FOR: Duration = Duration::from_secs(24 * 3600);
/// Spares leave at least this much of the disk free, and at least a twentieth of it.
const KEEP_FREE: u64 = 2 << 30;
const READY: &str = "ready.json";

pub struct Spares {
    root: PathBuf,
    wanted: usize,
    locks: Locks,
}

/// Written last. A folder without it is being made, or is rubbish.
#[derive(Serialize, Deserialize)]
struct Ready {
    commit: Oid,
    made_under: String,
}

/// The boot counts because spares are not synced, so a crash may have emptied their files.
fn conditions(repo: &Repo) -> String {
    repo.settings.checkout_fingerprint() + boot_id().trim()
}

impl Spares {
    pub fn new(config: &Config, locks: Locks) -> Self {
        Self { root: config.worktree_root.join(".spares"), wanted: config.spares, locks }
    }

    pub(super) fn checkout_in<'r>(repo: &'r Repo, folder: &Path) -> Worktree<'r> {
        repo.unregistered(&folder.join("files"), &folder.join("index"))
    }

    /// The spares that can become `commit`, those already at it first. The others are given up.
    fn fitting(&self, repo: &Repo, commit: &Oid) -> Vec<(PathBuf, Oid)> {
        let conditions = conditions(repo);
        // Files that do not differ would keep what the old attributes made of them.
        let has_same_attributes = |old| {
            repo.paths_between(old, commit).is_ok_and(|paths| paths.iter().all(|path| path.name() != b".gitattributes"))
        };
        let mut fitting = Vec::new();
        let spares = children(&self.root.join(repo_folder(&repo.at)));
        let read = |spare: &Path| serde_json::from_slice::<Ready>(&fs::read(spare.join(READY)).ok()?).ok();
        let spares: Vec<(Ready, PathBuf)> =
            spares.into_iter().filter_map(|spare| Some((read(&spare)?, spare))).collect();
        for (ready, spare) in &spares {
            if ready.made_under == conditions && has_same_attributes(&ready.commit) {
                fitting.push((spare.clone(), ready.commit.clone()));
            } else {
                let _ = fs::remove_file(spare.join(READY));
            }
        }
        fitting.sort_by_key(|(spare, at)| (at != commit, std::cmp::Reverse(age(spare))));
        fitting
    }

    /// Moves a spare to `destination` and returns the commit that it is at.
    pub(super) fn claim(&self, repo: &Repo, commit: &Oid, destination: &Path) -> Option<Oid> {
        let spares = if self.wanted == 0 { Vec::new() } else { self.fitting(repo, commit) };
        spares.into_iter().find(|(spare, _)| rename(spare, destination).is_ok()).map(|(_, at)| at)
    }

    /// Makes one more spare at `commit`, of about `bytes`. False when none is wanted.
    pub fn add(&self, repo: &Repo, commit: &Oid, bytes: u64) -> Result<bool> {
        let pool = self.root.join(repo_folder(&repo.at));
        let Some(_maker) = self.locks.chore(&repo_folder(&repo.at))? else { return Ok(false) };
        let fitting = self.fitting(repo, commit);
        remove_rubbish(&pool)?;
        if fitting.len() >= self.wanted || !repo.has_plain_worktrees() {
            return Ok(false);
        }
        create_private_dir(&pool)?;
        let event = repo.git.log.event("spare").field("repo", &repo.at.root);
        if disk_space(&pool).is_none_or(|(free, total)| free.saturating_sub(bytes) < KEEP_FREE.max(total / 20)) {
            event.field("reason", "the disk is nearly full").end("skipped");
            return Ok(false);
        }

        let spare = pool.join(random_id("spare"));
        let model = fitting.iter().find(|(_, at)| at == commit).map(|(model, _)| model.as_path());
        let made = build(repo, commit, &spare, model).inspect_err(|_| drop(remove_tree(&spare)));
        event.result(&made);
        made.map(|()| true)
    }

    /// One may be claimed meanwhile, and is then settled as a task.
    pub fn settle_all(&self, repo: &Repo) {
        for spare in children(&self.root.join(repo_folder(&repo.at))).iter().filter(|spare| spare.join(READY).exists())
        {
            let _ = settle(&Self::checkout_in(repo, spare));
        }
    }

    /// Deletes what dead processes left half made, and the spares of repositories no longer in use.
    pub fn tidy(&self) -> Result<()> {
        for pool in children(&self.root) {
            let Some(_maker) = self.locks.chore(&pool.file_name().unwrap_or_default().to_string_lossy())? else {
                continue;
            };
            if age(&pool).is_some_and(|age| age > UNUSED_FOR) {
                children(&pool).iter().for_each(|spare| drop(fs::remove_file(spare.join(READY))));
            }
            remove_rubbish(&pool)?;
            let _ = fs::remove_dir(&pool);
        }
        Ok(())
    }
}

fn build(repo: &Repo, commit: &Oid, spare: &Path, model: Option<&Path>) -> Result<()> {
    let checkout = Spares::checkout_in(repo, spare);
    create_private_dir(spare)?;
    fault::point("spare.started");
    if model.is_none_or(|model| share_blocks(&Spares::checkout_in(repo, model), &checkout).is_none()) {
        remove_tree(spare)?;
        create_private_dir(checkout.path())?;
        checkout.check_out(commit)?;
    }
    fault::point("spare.checked_out");
    let ready = Ready { commit: commit.clone(), made_under: conditions(repo) };
    write_atomic(&spare.join(READY), &serde_json::to_vec(&ready).during("encode", spare)?)
}

/// Clones `model` where the file system has reflinks, so that the copy takes no space.
/// git then checks every file, as the model may have been claimed halfway.
fn share_blocks(model: &Worktree, copy: &Worktree) -> Option<()> {
    reflink_copy::reflink(&model.index_path, &copy.index_path).ok()?;
    fs::remove_file(&copy.index_path).and_then(|()| copy_file(&model.index_path, &copy.index_path)).ok()?;
    Copier::new(model.path(), copy.path(), &copy.repo.git.cancel).copy(&Default::default()).ok()?;
    model.index_path.exists().then(|| copy.refresh_index().ok())?
}

/// Renamed first, so that nobody can claim what is half deleted.
fn remove_rubbish(pool: &Path) -> Result<()> {
    for spare in children(pool).into_iter().filter(|spare| !spare.join(READY).exists()) {
        let rubbish = pool.join(random_id("rubbish"));
        if fs::rename(spare, &rubbish).is_ok() {
            remove_tree(&rubbish)?;
        }
    }
    Ok(())
}
