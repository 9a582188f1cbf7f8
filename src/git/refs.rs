//! Reading and moving refs.

use bstr::ByteSlice;
use std::fs;
use std::time::Duration;

use super::Repo;
use crate::api::{Branch, Oid};
use crate::error::Result;
use crate::sys::fs::{age, children};
use crate::sys::{Backoff, FileLock};

/// No live git holds the lock of one ref this long.
const STALE_LOCK: Duration = Duration::from_secs(2);

pub fn is_valid_branch(name: &str) -> bool {
    let is_word = !name.starts_with('-') && !matches!(name, "HEAD" | "@") && !name.contains('\0');
    is_word && git2::Reference::is_valid_name(&format!("refs/heads/{name}"))
}

impl Repo {
    pub fn tip(&self, branch: &Branch) -> Result<Option<Oid>> {
        self.read_ref(&branch.to_ref())
    }

    pub fn read_ref(&self, name: &str) -> Result<Option<Oid>> {
        let quick = self.shortcut(|library| match library.refname_to_id(name) {
            Err(error) if error.code() == git2::ErrorCode::NotFound => Ok(None),
            found => found.map(|oid| Some(oid.into())),
        });
        match quick {
            Some(tip) => Ok(tip),
            None => Ok(self.refs_under(name)?.into_iter().find(|(found, _)| found == name).map(|(_, tip)| tip)),
        }
    }

    /// The ref `prefix` and the refs below it.
    pub fn refs_under(&self, prefix: &str) -> Result<Vec<(String, Oid)>> {
        let listing = self.command()?.args(["for-each-ref", "--format=%(refname) %(objectname)", prefix]).line()?;
        let pairs = listing.lines().filter_map(|line| line.split_once(' '));
        Ok(pairs.map(|(name, tip)| (name.to_owned(), Oid(tip.to_owned()))).collect())
    }

    /// An existing branch that keeps `branch` from being created, as a file keeps a folder from it.
    pub fn branch_in_the_way(&self, branch: &Branch) -> Result<Option<Branch>> {
        for (end, _) in branch.match_indices('/') {
            let above = Branch(branch[..end].to_owned());
            if self.tip(&above)?.is_some() {
                return Ok(Some(above));
            }
        }
        let below = format!("{}/", branch.to_ref());
        if !self.may_have_refs_under(&below) {
            return Ok(None);
        }
        Ok(self.refs_under(&below)?.first().and_then(|(name, _)| Branch::from_ref(name)))
    }

    /// Compare and swap. `None` is a ref that does not exist.
    pub fn move_ref(&self, name: &str, from: Option<&Oid>, to: Option<&Oid>, lock: Option<&FileLock>) -> Result<()> {
        const REASON: &str = "dsh-worktrees";
        self.clear_stale_lock(name);
        // Killed while it rewrote packed-refs, git2 would leave a lock on every ref.
        let is_simple = self.settings.has_ref_files() && (to.is_some() || !self.packed_refs_mention(name));
        let by_library = |library: &git2::Repository| match (from, to) {
            (None, Some(to)) => library.reference(name, to.raw()?, false, REASON).map(drop),
            (Some(from), Some(to)) => library.reference_matching(name, to.raw()?, true, from.raw()?, REASON).map(drop),
            (from, None) => match library.find_reference(name)? {
                mut found if found.target().map(Oid::from).as_ref() == from => found.delete(),
                _ => Err(git2::Error::from_str("the ref has moved")),
            },
        };
        if is_simple && self.write_shortcut(by_library).is_some() {
            return Ok(());
        }
        let command = self.command()?.args(["update-ref", "--no-deref", "-m", REASON]).holding(lock);
        let command = match to {
            Some(to) => command.args([name, to]),
            None => command.args(["-d", name]),
        };
        command.arg(from.map_or("", |from| from)).run()
    }

    pub fn move_branch(&self, branch: &Branch, from: Option<&Oid>, to: Option<&Oid>) -> Result<()> {
        self.move_ref(&branch.to_ref(), from, to, None)
    }

    /// Sets or deletes a ref that only we write.
    pub fn set_ref(&self, name: &str, to: Option<&Oid>) -> Result<()> {
        // A kill while it was being deleted leaves the lock and no ref.
        self.clear_stale_lock(name);
        match self.read_ref(name)? {
            from if from.as_ref() == to => Ok(()),
            from => self.move_ref(name, from.as_ref(), to, None),
        }
    }

    /// git2 writes refs in our process, so a kill can leave the lock file of one of ours behind.
    pub fn clear_stale_lock(&self, name: &str) {
        if name.starts_with("refs/dsh-wt/") || Branch::from_ref(name).is_some_and(|branch| branch.is_ours()) {
            self.outlast_lock(name);
        }
    }

    /// The same for any ref that we were killed while moving to `commit`.
    pub fn clear_own_lock(&self, name: &str, commit: &Oid) {
        let held = fs::read(self.at.common.join(format!("{name}.lock")));
        if held.is_ok_and(|held| commit.as_bytes().starts_with(held.trim())) {
            self.outlast_lock(name);
        }
    }

    fn outlast_lock(&self, name: &str) {
        let lock = self.at.common.join(format!("{name}.lock"));
        let mut backoff = Backoff::default();
        while let Some(age) = age(&lock) {
            if age > STALE_LOCK {
                let _ = fs::remove_file(&lock);
                return;
            }
            backoff.sleep();
        }
    }

    fn packed_refs_mention(&self, text: &str) -> bool {
        fs::read(self.at.common.join("packed-refs")).is_ok_and(|packed| packed.contains_str(text))
    }

    fn may_have_refs_under(&self, prefix: &str) -> bool {
        !self.settings.has_ref_files()
            || !children(&self.at.common.join(prefix)).is_empty()
            || self.packed_refs_mention(prefix)
    }

    /// git2 ignores them, and so reads another history than git does.
    pub(super) fn has_replace_refs(&self, library: &git2::Repository) -> bool {
        self.may_have_refs_under("refs/replace/")
            && library.references_glob("refs/replace/*").map_or(true, |mut refs| refs.next().is_some())
    }

    /// The stash entries made on `branch`. All worktrees share one stash.
    pub fn stashes_on(&self, branch: &Branch) -> Result<Vec<String>> {
        if self.read_ref("refs/stash")?.is_none() {
            return Ok(Vec::new());
        }
        let quick = self.shortcut(|library| {
            let message =
                |entry: git2::ReflogEntry| entry.message_bytes().unwrap_or_default().to_str_lossy().into_owned();
            Ok(library.reflog("refs/stash")?.iter().map(message).collect::<Vec<_>>())
        });
        let messages = match quick {
            Some(messages) => messages,
            None => {
                let walk = ["log", "--walk-reflogs", "--no-show-signature", "--format=%gs", "refs/stash", "--"];
                self.command()?.args(walk).line()?.lines().map(String::from).collect()
            }
        };
        let prefixes = [format!("WIP on {branch}:"), format!("On {branch}:")];
        let ours = messages.iter().enumerate().filter(|(_, text)| prefixes.iter().any(|start| text.starts_with(start)));
        Ok(ours.take(20).map(|(at, text)| format!("stash@{{{at}}}: {}", super::history::subject(text))).collect())
    }
}
