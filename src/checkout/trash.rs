//! The one trash. Removal is two renames, of the folder and of git's record of it, and can be undone.
//!
//! The order matters: first the record here, then the rescue ref, and only then the renames. So
//! whatever has moved can be found, and nothing is out of reach of `git gc`'s roots for an instant.

use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};
use std::fs;
use std::io::ErrorKind;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use super::loss::Holdings;
use crate::api::text::quoted;
use crate::api::{Branch, LIST_LIMIT, Oid, RawPath, TrashEntry, TrashKind};
use crate::config::Config;
use crate::error::{IoContext, Result};
use crate::git::{Place, Repo, RepoRef};
use crate::store::{FORMAT_VERSION, Locks, Provisions, Task, TaskLock};
use crate::sys::fs::{children, create_private_dir, exists, parent, rename, write_atomic};
use crate::{bail, error, fault};

pub(super) const DAY: SignedDuration = SignedDuration::from_hours(24);

pub struct Trash {
    pub(super) records: PathBuf,
    pub(super) worktree_root: PathBuf,
    pub(super) keep_for: SignedDuration,
    pub(super) max_bytes: u64,
    pub(super) locks: Locks,
}

/// A worktree to remove. The holder of the lock for `id` has decided that it may go.
pub struct Removal<'a> {
    pub id: &'a str,
    pub kind: TrashKind,
    pub name: &'a str,
    pub repo: &'a RepoRef,
    pub place: &'a Place,
    pub branch: Option<&'a Branch>,
    pub holdings: &'a Holdings,
    pub provisions: &'a Provisions,
    /// All its work is safe elsewhere.
    pub merged: bool,
    pub task: Option<&'a Task>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct TrashRecord {
    pub version: u64,
    #[serde(flatten)]
    pub entry: TrashEntry,
    pub repo: RepoRef,
    /// Where it was.
    pub place: Place,
    /// Where its files are, unless commits held them all and they were purged.
    pub tree: RawPath,
    pub head: Option<Oid>,
    pub branch_tip: Option<Oid>,
    /// HEAD has been at commits that it has since left behind.
    pub has_side_history: bool,
    pub provisions: Provisions,
    #[serde(rename = "task_record")]
    pub task: Option<Task>,
    /// The disk space that it takes, once the purge has looked at it.
    pub bytes: Option<u64>,
}

impl TrashRecord {
    pub fn id(&self) -> &str {
        &self.entry.restore_id
    }

    /// Where its git directory is. That stays inside the repository, which may be on another disk.
    pub fn admin(&self) -> PathBuf {
        self.repo.private_dir().join("trash").join(self.id())
    }
}

impl Trash {
    pub fn new(config: &Config, locks: Locks) -> Self {
        Self {
            records: parent(&config.state_path).join("trash"),
            worktree_root: config.worktree_root.to_path_buf(),
            keep_for: DAY * i32::from(config.trash_days.get()),
            max_bytes: config.trash_max_bytes,
            locks,
        }
    }

    pub(super) fn bin(&self) -> PathBuf {
        self.worktree_root.join(".trash")
    }

    fn record_path(&self, id: &str) -> PathBuf {
        self.records.join(format!("{id}.json"))
    }

    pub fn find(&self, id: &str) -> Result<Option<TrashRecord>> {
        let path = self.record_path(id);
        if id.len() > 100 || !id.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'-') {
            return Ok(None);
        }
        let record: TrashRecord = match fs::read(&path) {
            Err(error) if error.kind() == ErrorKind::NotFound => return Ok(None),
            bytes => serde_json::from_slice(&bytes.during("read", &path)?).during("read", &path)?,
        };
        if record.version > FORMAT_VERSION {
            bail!(StateTooNew, "A newer release removed {id}. Upgrade dsh-worktrees to restore it.");
        }
        Ok(Some(record))
    }

    pub fn get(&self, id: &str) -> Result<TrashRecord> {
        self.find(id)?.ok_or_else(|| {
            error!(
                NotFound,
                "The trash has nothing with the id {}. `dsh-worktrees restore` lists what it has.",
                quoted(id)
            )
        })
    }

    /// Oldest first. A record that cannot be read is left out, and so left alone.
    pub fn all(&self) -> Vec<TrashRecord> {
        let read = |path: PathBuf| self.find(path.file_name()?.to_str()?.strip_suffix(".json")?).ok()?;
        let mut records: Vec<_> = children(&self.records).into_iter().filter_map(read).collect();
        records.sort_by_key(|record| record.entry.removed_at);
        records
    }

    pub fn save(&self, record: &TrashRecord) -> Result<()> {
        let path = self.record_path(record.id());
        write_atomic(&path, &serde_json::to_vec(record).during("encode", &path)?)
    }

    /// `repo` is `None` if the repository is gone. After a failure the folder is where it was.
    pub fn put(&self, repo: Option<&Repo>, removal: &Removal, lock: &TaskLock) -> Result<TrashRecord> {
        let Removal { id, place, holdings, merged, .. } = *removal;
        let branch_tip = repo.zip(removal.branch).map(|(repo, branch)| repo.tip(branch)).transpose()?.flatten();
        let (rescue, has_side_history) = match repo {
            Some(repo) => rescue(repo, place, holdings, branch_tip.as_ref())?,
            None => (None, false),
        };
        let saved: Vec<_> = holdings.uncommitted.iter().chain(&holdings.leftovers).collect();
        let now = Timestamp::now();
        let entry = TrashEntry {
            restore_id: id.into(),
            kind: removal.kind,
            task: removal.name.into(),
            path: place.path.clone(),
            branch: removal.branch.cloned(),
            merged,
            saved: saved.iter().take(LIST_LIMIT).copied().cloned().collect(),
            saved_total: saved.len(),
            rescue_ref: rescue.is_some().then(|| format!("refs/dsh-wt/rescue/{id}")),
            removed_at: now,
            kept_until: now + if merged { DAY } else { self.keep_for },
        };
        let record = TrashRecord {
            version: FORMAT_VERSION,
            entry,
            repo: removal.repo.clone(),
            place: place.clone(),
            tree: self.spot_for(id, &place.path)?.into(),
            head: holdings.head.clone(),
            branch_tip,
            has_side_history,
            provisions: removal.provisions.clone(),
            task: removal.task.cloned(),
            bytes: None,
        };
        self.save(&record)?;
        fault::point("cleanup.recorded");
        let move_folder = || {
            if let Some((repo, name)) = repo.zip(record.entry.rescue_ref.as_ref()) {
                repo.set_ref(name, rescue.as_ref())?;
            }
            fault::point("cleanup.rescued");
            move_if_there(&place.path, &record.tree)
        };
        move_folder().inspect_err(|_| drop(self.forget(repo, &record, lock)))?;
        fault::point("cleanup.moved");
        self.finish_removal(&record, lock)?;
        Ok(record)
    }

    /// The steps after the folder has moved. They may be repeated.
    pub fn finish_removal(&self, record: &TrashRecord, _: &TaskLock) -> Result<()> {
        let _bookkeeping = self.locks.repo(&record.repo)?;
        // A worktree made by hand since may have the same name in git.
        if exists(&record.admin()) || record.place.is_linked_back() {
            return Ok(());
        }
        move_if_there(&record.place.admin, &record.admin())
    }

    /// Moves the files and their git directory to `place`. It may be repeated.
    pub fn take_back(&self, record: &TrashRecord, place: &Place, _: &TaskLock) -> Result<()> {
        let here =
            |trashed: &Path, restored: &Path| if exists(trashed) { trashed.to_owned() } else { restored.to_owned() };
        let _bookkeeping = self.locks.repo(&record.repo)?;
        let admin = here(&record.admin(), &place.admin);
        if exists(&admin) {
            place.write_links(&here(&record.tree, &place.path), &admin)?;
        }
        move_if_there(&record.tree, &place.path)?;
        fault::point("restore.moved");
        move_if_there(&record.admin(), &place.admin)
    }

    /// Drops the rescue ref and the record, not the files.
    pub fn forget(&self, repo: Option<&Repo>, record: &TrashRecord, _: &TaskLock) -> Result<()> {
        if let Some((repo, name)) = repo.zip(record.entry.rescue_ref.as_ref()) {
            repo.uninterrupted().set_ref(name, None)?;
        }
        let path = self.record_path(record.id());
        fs::remove_file(&path).during("delete", &path)
    }

    /// A rename cannot cross file systems, so a folder on another one stays beside where it was.
    fn spot_for(&self, id: &str, folder: &Path) -> Result<PathBuf> {
        create_private_dir(&self.bin())?;
        let device = |path: &Path| path.symlink_metadata().ok().map(|found| found.dev());
        Ok(match device(folder) {
            Some(other) if Some(other) != device(&self.bin()) => parent(folder).join(format!(".{id}.trash")),
            _ => self.bin().join(id),
        })
    }
}

fn move_if_there(from: &Path, to: &Path) -> Result<()> {
    if exists(from) { rename(from, to).during("move", from) } else { Ok(()) }
}

/// A commit that reaches all the worktree refers to, and whether that is more than its present line.
fn rescue(repo: &Repo, place: &Place, holdings: &Holdings, branch_tip: Option<&Oid>) -> Result<(Option<Oid>, bool)> {
    let mut tips: Vec<Oid> = Vec::new();
    let mut has_side_history = false;
    let live = branch_tip.into_iter().chain(&holdings.anchors.live).map(|commit| (commit, false));
    for (commit, is_past) in live.chain(holdings.anchors.past.iter().map(|commit| (commit, true))) {
        if !tips.iter().try_fold(false, |found, tip| if found { Ok(true) } else { repo.contains(tip, commit) })? {
            tips.push(commit.clone());
            has_side_history |= is_past;
        }
    }
    let index = (!holdings.staged.is_empty()).then(|| repo.worktree(place)?.index()).transpose()?;
    Ok((repo.rescue_commit(&tips, index.as_ref().map(|index| (index, &holdings.staged[..])))?, has_side_history))
}
