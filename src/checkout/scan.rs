//! What a checkout holds beyond its HEAD. A sweep or the watcher names the suspects; git judges them.

use std::collections::{BTreeSet, HashMap};
use std::sync::{Arc, Mutex};

use super::headcounts::Headcounts;
use super::settle;
use super::sweep::{covers, folders, outermost, sweep, sweep_beside};
use super::watch::Watcher;
use crate::api::{Oid, RawPath};
use crate::error::Result;
use crate::git::{FileStatus, Head, Index, Worktree};
use crate::store::Provisions;
use crate::sys::fs::{Stamp, children, exists};
use crate::sys::{both, locked, platform};

/// git matches every path against every other, so with more than this a plain status is quicker.
const PATHSPEC_LIMIT: usize = 128;

#[derive(Clone, Copy, PartialEq)]
pub enum Thoroughness {
    /// Change events may stand in for a sweep.
    Quick,
    Full,
}

#[derive(Debug)]
pub struct Scan {
    pub head: Head,
    /// As `git status` has them.
    pub changes: Vec<FileStatus>,
    /// What `git status` is silent about: ignored paths, and files in a submodule that is not initialised.
    pub ignored: Vec<RawPath>,
    /// Edits to files marked assume-unchanged or skip-worktree.
    pub hidden: Vec<RawPath>,
    /// Initialised ones.
    pub submodules: Vec<RawPath>,
    pub dirty_submodules: Vec<RawPath>,
    index: Stamp,
}

impl Scan {
    /// The changes that are not copies of ours.
    pub fn work<'a>(&'a self, provisions: &'a Provisions) -> impl Iterator<Item = &'a FileStatus> {
        self.changes.iter().filter(|change| !provisions.hides(change))
    }
}

/// What a sweep found, kept current by change events for as long as the index stays the same.
struct Survey {
    suspects: BTreeSet<RawPath>,
    index: Stamp,
    /// What the index stands for.
    tree: Option<Oid>,
    /// The index has submodules, or files that git is told not to look at.
    has_blind_spots: bool,
    /// git's last answer, and the generation of the settings that it was given under.
    verdict: Option<(u64, Arc<Scan>)>,
}

impl Survey {
    fn new(index: &Index, suspects: BTreeSet<RawPath>) -> Self {
        let has_blind_spots = index.entries().any(|entry| entry.is_submodule() || entry.is_hidden());
        Self { suspects, index: index.stamp, tree: index.tree(), has_blind_spots, verdict: None }
    }

    fn verdict(&self, worktree: &Worktree, head: &Head) -> Option<Arc<Scan>> {
        let (generation, scan) = self.verdict.as_ref()?;
        (*generation == worktree.settings.generation && scan.head == *head).then(|| scan.clone())
    }
}

/// What is remembered of one checkout.
#[derive(Default)]
struct Memory {
    survey: Mutex<Option<Survey>>,
    headcounts: Headcounts,
}

impl Memory {
    /// Keeps a survey that was made with the index `before` valid for the present one, with no sweep.
    fn follow_index(&self, worktree: &Worktree, before: &Index) -> Result<()> {
        let mut slot = locked(&self.survey);
        let is_behind =
            |survey: &mut Survey| survey.index == before.stamp && Stamp::of(&worktree.index_path) != Some(before.stamp);
        if let Some(Survey { mut suspects, .. }) = slot.take_if(is_behind) {
            let index = worktree.index()?;
            // The watcher may know nothing of the folders of newly tracked files, so those stay suspect.
            let outermost_unwatched =
                |path: RawPath| path.folders().find(|folder| !before.has_folder(folder)).unwrap_or(path.clone());
            suspects.extend(index.changed_since(before).into_iter().map(outermost_unwatched));
            let mut suspects = outermost(suspects);
            suspects.retain(|path| match (index.get(path), rustix::fs::lstat(worktree.path().join(path))) {
                (Some(entry), Ok(file)) => !entry.vouches_for(&file, &index),
                (None, Err(rustix::io::Errno::NOENT)) => index.has_folder(path),
                _ => true,
            });
            *slot = Some(Survey::new(&index, suspects));
        }
        Ok(())
    }
}

#[derive(Default)]
pub struct Scanner {
    watcher: Option<Mutex<Watcher>>,
    memories: Mutex<HashMap<RawPath, Arc<Memory>>>,
}

impl Scanner {
    pub fn watching() -> Self {
        Self { watcher: Watcher::new().map(Mutex::new), ..Self::default() }
    }

    pub fn is_watching(&self) -> bool {
        self.watcher.is_some()
    }

    fn watches(&self, root: &RawPath) -> bool {
        self.watcher.as_ref().is_some_and(|watcher| locked(watcher).is_watching(root))
    }

    pub fn scan(&self, worktree: &Worktree, thoroughness: Thoroughness) -> Result<Arc<Scan>> {
        if thoroughness == Thoroughness::Quick {
            return self.with_survey(worktree, |survey| judge(worktree, survey));
        }
        let (index, started) = (worktree.index()?, platform::file_clock());
        let mut survey = Survey::new(&index, sweep(worktree.path(), &index, &folders(&index))?);
        // Staging comes next, and git would read every file of an unsettled index.
        settle::after_sweep(worktree, &index, &survey.suspects, started)?;
        judge(worktree, &mut survey)
    }

    /// Every path that is untracked or may have changed, and perhaps a few more. git is not asked.
    pub fn suspects(&self, worktree: &Worktree) -> Result<BTreeSet<RawPath>> {
        self.with_survey(worktree, |survey| Ok(survey.suspects.clone()))
    }

    /// Those of `paths` that have uncommitted changes. For few paths it is much cheaper than a scan.
    pub fn changed_among(&self, worktree: &Worktree, paths: &BTreeSet<RawPath>) -> Result<Vec<FileStatus>> {
        let ask = |survey: &mut Survey| {
            let head = worktree.head()?;
            let doubtful = match survey.verdict(worktree, &head) {
                Some(_) => None,
                None => paths_to_judge(worktree, survey, &head)?,
            };
            let doubtful =
                doubtful.map(|doubtful| paths.iter().filter(|path| covers(&doubtful, path)).cloned().collect());
            let mut changes = match doubtful.filter(|doubtful: &BTreeSet<_>| doubtful.len() <= PATHSPEC_LIMIT) {
                Some(doubtful) => worktree.status(Some(&doubtful))?.changes,
                None => judge(worktree, survey)?.changes.clone(),
            };
            changes.retain(|change| paths.contains(&change.path));
            Ok(changes)
        };
        if self.watches(worktree.path()) {
            return self.with_survey(worktree, ask);
        }
        let index = worktree.index()?;
        let above: BTreeSet<RawPath> = paths.iter().flat_map(RawPath::folders).collect();
        let mut folders = folders(&index);
        folders.retain(|folder| folder.path.is_empty() || above.contains(&folder.path.into()));
        ask(&mut Survey::new(&index, sweep(worktree.path(), &index, &folders)?))
    }

    /// Runs `stage` on a full scan, and then `commit`. With a watcher `stage` starts at once on a quick
    /// scan, while the sweep runs beside it, and runs again in the rare case that the sweep finds more.
    pub fn scan_and_commit<S, T>(
        &self,
        worktree: &Worktree,
        stage: impl Fn(&Scan) -> Result<S>,
        commit: impl FnOnce(&Scan, S) -> Result<T>,
    ) -> Result<T> {
        let root = worktree.path();
        if let Some(index) = self
            .watches(root)
            .then(|| worktree.index())
            .transpose()?
            .filter(|index| !settle::would_pay_off(index, platform::file_clock()))
        {
            let stage_what_is_known = || -> Result<_> {
                let (scan, suspects) = self.with_survey(worktree, |survey| {
                    survey.verdict = None;
                    Ok((judge(worktree, survey)?, survey.suspects.clone()))
                })?;
                Ok((stage(&scan), scan, suspects))
            };
            let memory = self.memory(root);
            let (swept, known) =
                sweep_beside(root, &index, &folders(&index), Some(&memory.headcounts), stage_what_is_known)?;
            let (staged, scan, suspects) = known?;
            if scan.index == index.stamp && swept.iter().all(|path| covers(&suspects, path)) {
                // If this fails there is no survey, and the next scan sweeps.
                return both(|| memory.follow_index(worktree, &index), || commit(&scan, staged?)).1;
            }
            // `forget` keeps a memory that somebody holds.
            drop(memory);
            self.forget(root);
        }
        let scan = self.scan(worktree, Thoroughness::Full)?;
        commit(&scan, stage(&scan)?)
    }

    pub fn forget(&self, root: &RawPath) {
        if let Some(watcher) = &self.watcher {
            let mut watcher = locked(watcher);
            watcher.forget(root);
            locked(&self.memories).retain(|root, memory| watcher.is_watching(root) || Arc::strong_count(memory) > 1);
        }
    }

    fn memory(&self, root: &RawPath) -> Arc<Memory> {
        match self.watcher {
            Some(_) => locked(&self.memories).entry(root.clone()).or_default().clone(),
            None => Arc::default(),
        }
    }

    fn with_survey<T>(&self, worktree: &Worktree, read: impl FnOnce(&mut Survey) -> Result<T>) -> Result<T> {
        let root = worktree.path();
        let memory = self.memory(root);
        let mut slot = locked(&memory.survey);
        let touched = self.watcher.as_ref().and_then(|watcher| locked(watcher).take(root));
        let current = slot.take().zip(touched).and_then(|(mut survey, touched)| {
            if !touched.is_empty() {
                survey.verdict = None;
                survey.suspects = outermost(&survey.suspects | &touched);
            }
            let has_grown_long = !touched.is_empty() && survey.suspects.len() > PATHSPEC_LIMIT;
            (Stamp::of(&worktree.index_path) == Some(survey.index) && !has_grown_long).then_some(survey)
        });
        let survey = match current {
            Some(survey) => survey,
            None => {
                let index = worktree.index()?;
                let folders = folders(&index);
                // Watch first, so that what the sweep just misses is an event.
                if let Some(watcher) = &self.watcher {
                    locked(watcher).watch(root, folders.iter().map(|folder| folder.path));
                }
                Survey::new(&index, sweep_beside(root, &index, &folders, Some(&memory.headcounts), || ())?.0)
            }
        };
        read(slot.insert(survey))
    }
}

fn judge(worktree: &Worktree, survey: &mut Survey) -> Result<Arc<Scan>> {
    let (head, generation) = (worktree.head()?, worktree.settings.generation);
    if let Some(scan) = survey.verdict(worktree, &head) {
        return Ok(scan);
    }
    let status = worktree.status(paths_to_judge(worktree, survey, &head)?.as_ref())?;
    let (hidden, submodules, dirty_submodules) = Default::default();
    let (changes, ignored, index) = (status.changes, status.ignored, survey.index);
    let mut scan = Scan { head, changes, ignored, hidden, submodules, dirty_submodules, index };
    let is_stray_repository = |path: &&RawPath| path.name() == b".git" && exists(&worktree.path().join(path));
    scan.ignored.extend(survey.suspects.iter().filter(is_stray_repository).cloned());
    if survey.has_blind_spots {
        look_into_blind_spots(worktree, &survey.suspects, &mut scan)?;
    }
    // Folders that are not tracked are not watched, so the answer lasts only if git ignores them.
    let ignored: BTreeSet<&RawPath> = scan.ignored.iter().collect();
    let is_unwatched = |path: &RawPath| {
        !ignored.contains(path) && worktree.path().join(path).symlink_metadata().is_ok_and(|found| found.is_dir())
    };
    let lasts =
        !survey.has_blind_spots && survey.suspects.len() <= PATHSPEC_LIMIT && !survey.suspects.iter().any(is_unwatched);
    let scan = Arc::new(scan);
    survey.verdict = lasts.then(|| (generation, scan.clone()));
    Ok(scan)
}

/// `None` for all.
fn paths_to_judge(worktree: &Worktree, survey: &Survey, head: &Head) -> Result<Option<BTreeSet<RawPath>>> {
    let affects_all = |path: &RawPath| path.bytes().is_empty() || path.name() == b".gitattributes";
    let is_narrow = survey.suspects.len() <= PATHSPEC_LIMIT && !survey.suspects.iter().any(affects_all);
    let Some(tip) = head.tip.as_ref().filter(|_| is_narrow) else { return Ok(None) };
    let is_unstaged = survey.tree == Some(worktree.repo.tree_of(tip)?);
    let staged = if is_unstaged { Vec::new() } else { worktree.staged_since(tip)? };
    let paths = outermost(survey.suspects.iter().cloned().chain(staged).collect());
    Ok((paths.len() <= PATHSPEC_LIMIT).then_some(paths))
}

fn look_into_blind_spots(worktree: &Worktree, suspects: &BTreeSet<RawPath>, scan: &mut Scan) -> Result<()> {
    let index = worktree.index()?;
    let hidden = index.entries().filter(|entry| entry.is_hidden() && !entry.is_submodule());
    scan.hidden = worktree.differing(hidden.filter(|entry| covers(suspects, &entry.path.into())))?;
    let submodules: BTreeSet<RawPath> =
        index.entries().filter(|entry| entry.is_submodule()).map(|entry| entry.path.into()).collect();
    for path in submodules.into_iter().filter(|path| !worktree.path().join(path).is_symlink()) {
        let Some((repo, place)) = worktree.nested(&path)? else {
            scan.ignored.extend((!children(&worktree.path().join(&path)).is_empty()).then_some(path));
            continue;
        };
        let inner = Scanner::default().scan(&repo.worktree(&place)?, Thoroughness::Quick)?;
        let from_here = |inner: &RawPath| path.child(inner.bytes());
        scan.ignored.extend(inner.ignored.iter().map(from_here));
        scan.hidden.extend(inner.hidden.iter().map(from_here));
        scan.submodules.extend(inner.submodules.iter().map(from_here));
        if !inner.changes.is_empty() {
            match scan.changes.iter_mut().find(|change| change.path == path) {
                Some(change) if change.code[1] == b' ' => change.code[1] = b'M',
                Some(_) => {}
                None => scan.changes.push(FileStatus { path: path.clone(), code: *b" M" }),
            }
            scan.dirty_submodules.push(path.clone());
        }
        scan.submodules.push(path);
    }
    let reported: BTreeSet<&RawPath> =
        scan.changes.iter().filter(|change| change.needs_staging()).map(|change| &change.path).collect();
    scan.hidden.retain(|path| !reported.contains(path));
    Ok(())
}
