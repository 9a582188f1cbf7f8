//! Making commits.

use std::env;

use super::command::GitCommand;
use super::{Head, Limit, Repo, Settings, Worktree};
use crate::api::Oid;
use crate::error::Result;

struct Person {
    name: String,
    email: String,
}

/// git's own order of sources. Where it would guess from the host name, we use one fixed identity.
fn person(settings: &Settings, role: &str) -> Person {
    let find = |field: &str| {
        let variable = env::var(format!("GIT_{role}_{field}").to_uppercase()).ok();
        let configured = [role, "user"].map(|section| settings.get(&format!("{section}.{field}")).map(String::from));
        [variable].into_iter().chain(configured).flatten().find(|value| !value.trim().is_empty())
    };
    Person {
        name: find("name").unwrap_or_else(|| "dsh-worktrees".into()),
        email: find("email").or_else(|| env::var("EMAIL").ok()).unwrap_or_else(|| "dsh-worktrees@localhost".into()),
    }
}

impl GitCommand<'_> {
    pub(super) fn identified(self, settings: &Settings) -> Self {
        let (author, committer) = (person(settings, "author"), person(settings, "committer"));
        self.env("GIT_AUTHOR_NAME", author.name)
            .env("GIT_AUTHOR_EMAIL", author.email)
            .env("GIT_COMMITTER_NAME", committer.name)
            .env("GIT_COMMITTER_EMAIL", committer.email)
    }
}

impl Repo {
    /// Signed if the configuration says so. Moves no ref.
    pub fn commit(&self, tree: &Oid, parents: &[&Oid], message: &str) -> Result<Oid> {
        self.write_commit(tree, parents, message, self.settings.is_on("commit.gpgsign"))
    }

    pub(super) fn write_commit(&self, tree: &Oid, parents: &[&Oid], message: &str, sign: bool) -> Result<Oid> {
        let message = format!("{}\n", message.trim().replace('\0', ""));
        let by_library = |library: &git2::Repository| {
            let [author, committer] = ["author", "committer"].map(|role| {
                let Person { name, email } = person(&self.settings, role);
                git2::Signature::now(&name, &email)
            });
            let parents = parents.iter().map(|parent| library.find_commit(parent.raw()?));
            let parents = parents.collect::<Result<Vec<_>, _>>()?;
            let tree = library.find_tree(tree.raw()?)?;
            library.commit(None, &author?, &committer?, &message, &tree, &parents.iter().collect::<Vec<_>>())
        };
        if !sign && let Some(commit) = self.write_shortcut(by_library) {
            return Ok(commit.into());
        }
        let command = self.command()?.identified(&self.settings).config("i18n.commitEncoding=UTF-8");
        let command = command.args(["commit-tree", if sign { "--gpg-sign" } else { "--no-gpg-sign" }, tree]);
        let command = command.args(parents.iter().flat_map(|parent| ["-p", parent])).input(message);
        command.limit(Limit::Merge).oid()
    }
}

impl Worktree<'_> {
    /// Commits the index on top of `head`, as a merge with `other` if given, and moves HEAD there.
    /// With nothing to commit it returns HEAD.
    pub fn commit_index(&self, head: &Head, other: Option<&Oid>, message: &str) -> Result<Oid> {
        let parent = head.commit()?;
        let tree = self.write_tree()?;
        if other.is_none() && tree == self.repo.tree_of(parent)? {
            return Ok(parent.clone());
        }
        if self.repo.git.rights.run_hooks {
            let command = self.command()?.identified(&self.settings).limit(Limit::Merge);
            command.args(["commit", "--quiet", "--cleanup=whitespace", "--file=-"]).input(message).run()?;
            return self.head()?.commit().cloned();
        }
        let commit = self.repo.commit(&tree, &[parent].into_iter().chain(other).collect::<Vec<_>>(), message)?;
        match &head.branch {
            Some(branch) => self.repo.move_branch(branch, Some(parent), Some(&commit))?,
            None => self.detach_head(&commit)?,
        }
        if other.is_some() {
            self.forget_merge()?;
        }
        Ok(commit)
    }
}
