//! Questions about commits and their ancestry.

use super::{Repo, nul_separated};
use crate::api::text::inert;
use crate::api::{Oid, RawPath};
use crate::error::Result;

pub(super) fn subject(text: &str) -> String {
    inert(&text.chars().take(160).collect::<String>())
}

fn oids(listing: &str) -> Vec<Oid> {
    listing.lines().map(|line| Oid(line.to_owned())).collect()
}

fn excluding<'a>(hidden: &'a [&Oid]) -> impl Iterator<Item = String> + 'a {
    hidden.iter().map(|oid| format!("^{oid}"))
}

impl Repo {
    pub fn tree_of(&self, commit: &Oid) -> Result<Oid> {
        match self.shortcut(|library| Ok(library.find_commit(commit.raw()?)?.tree_id().into())) {
            Some(tree) => Ok(tree),
            None => self.command()?.args(["rev-parse", "--verify", &format!("{commit}^{{tree}}")]).oid(),
        }
    }

    pub fn has_object(&self, oid: &Oid) -> Result<bool> {
        match self.shortcut(|library| Ok(library.odb()?.exists(oid.raw()?))) {
            Some(exists) => Ok(exists),
            None => Ok(self.command()?.args(["cat-file", "-e", oid]).optional_line()?.is_some()),
        }
    }

    pub fn blob(&self, oid: &Oid) -> Result<Vec<u8>> {
        match self.shortcut(|library| Ok(library.find_blob(oid.raw()?)?.content().to_vec())) {
            Some(content) => Ok(content),
            None => self.command()?.args(["cat-file", "blob", oid]).bytes(),
        }
    }

    /// Whether `commit` is `ancestor` or comes after it.
    pub fn contains(&self, commit: &Oid, ancestor: &Oid) -> Result<bool> {
        if commit == ancestor {
            return Ok(true);
        }
        match self.shortcut(|library| library.graph_descendant_of(commit.raw()?, ancestor.raw()?)) {
            Some(contains) => Ok(contains),
            None if !self.has_object(ancestor)? => Ok(false),
            None => {
                Ok(self.command()?.args(["merge-base", "--is-ancestor", ancestor, commit]).optional_line()?.is_some())
            }
        }
    }

    pub fn merge_bases(&self, one: &Oid, other: &Oid) -> Result<Vec<Oid>> {
        if one == other {
            return Ok(vec![one.clone()]);
        }
        let quick = self.shortcut(|library| {
            Ok(library.merge_bases(one.raw()?, other.raw()?)?.iter().map(|oid| (*oid).into()).collect())
        });
        match quick {
            Some(bases) => Ok(bases),
            None => {
                let listing = self.command()?.args(["merge-base", "--all", one, other]).optional_line()?;
                Ok(oids(&listing.unwrap_or_default()))
            }
        }
    }

    /// How many commits `tip` has that none of `hidden` has.
    pub fn count_ahead(&self, tip: &Oid, hidden: &[&Oid]) -> Result<usize> {
        if hidden.contains(&tip) {
            return Ok(0);
        }
        let quick = self.shortcut(|library| {
            let mut walk = library.revwalk()?;
            walk.push(tip.raw()?)?;
            hidden.iter().try_for_each(|oid| walk.hide(oid.raw()?))?;
            walk.try_fold(0, |count, commit| commit.map(|_| count + 1))
        });
        match quick {
            Some(count) => Ok(count),
            None => Ok(self.command()?.args(["rev-list", tip]).args(excluding(hidden)).line()?.lines().count()),
        }
    }

    /// `<short id> <subject>` for each commit of `tips` that none of `hidden` has.
    pub fn describe_commits(&self, tips: &[Oid], hidden: &[&Oid]) -> Result<Vec<String>> {
        let command = self.command()?.args(["rev-list", "--no-commit-header", "--format=%h %s"]);
        Ok(command.args(tips).args(excluding(hidden)).arg("--").line()?.lines().map(subject).collect())
    }

    /// Whether one of the user's own branches, local or remote-tracking, has `commit`.
    pub fn is_on_a_users_branch(&self, commit: &Oid) -> Result<bool> {
        let command = self.command()?.args(["rev-list", "--max-count=1", commit, "--not"]);
        Ok(command.args(["--exclude=dsh-wt/*", "--branches", "--remotes", "--"]).line()?.is_empty())
    }

    /// The steps of `tip`'s own line since `since` that touched one of `paths`, oldest first.
    pub fn steps_touching(&self, tip: &Oid, since: &Oid, paths: &[RawPath]) -> Result<Vec<Oid>> {
        // rev-list reads paths by the line. Leaving a few out only narrows the search.
        let paths = paths.iter().filter(|path| !path.bytes().contains(&b'\n')).take(200);
        let lines: Vec<u8> = nul_separated(paths).iter().map(|byte| if *byte == 0 { b'\n' } else { *byte }).collect();
        let command = self.command()?.args(["rev-list", "--first-parent", "--reverse", "--stdin"]);
        Ok(oids(&command.input([format!("{tip}\n^{since}\n--\n").as_bytes(), &lines].concat()).line()?))
    }
}
