//! `worktree_add`, and the checkout that `project_fork` starts with. It is made whole or not at all.

use std::fs;
use std::path::Path;

use crate::api::projects::{AddParams, Made, Outcome, Step};
use crate::api::text::quoted;
use crate::api::{Branch, Oid, RawPath, random_id};
use crate::checkout::{make, unmake};
use crate::engine::Call;
use crate::error::{IoContext, Result};
use crate::git::{Head, Place, Repo, Worktree, is_valid_branch};
use crate::sys::fs::{exists, parent};
use crate::tasks::base;
use crate::{bail, error};

pub struct Wanted<'a> {
    pub branch: Branch,
    is_new: bool,
    base_ref: Option<&'a str>,
}

impl<'a> Wanted<'a> {
    pub fn new(branch: &str, create_branch: Option<bool>, base_ref: Option<&'a str>) -> Result<Self> {
        let is_new = create_branch.unwrap_or(true);
        if !is_valid_branch(branch) {
            bail!(BadRef, "git does not allow the branch name {}. Use one like feature/login.", quoted(branch));
        }
        let branch = Branch(branch.to_owned());
        if is_new && format!("{branch}/").starts_with(Branch::NAMESPACE) {
            bail!(BadRef, "Branches under {} belong to tasks. Choose another name.", Branch::NAMESPACE);
        }
        if !is_new && base_ref.is_some() {
            bail!(InvalidParams, "An existing branch starts where it is. Leave baseRef out, or create a new branch.");
        }
        Ok(Self { branch, is_new, base_ref })
    }

    fn start(&self, call: &Call, source: &Worktree) -> Result<Oid> {
        let (repo, branch) = (source.repo, &self.branch);
        let tip = repo.tip(branch)?;
        if self.is_new {
            if let Some(taken) = tip.map(|_| branch.clone()).or(repo.branch_in_the_way(branch)?) {
                bail!(BranchExists, "The branch {taken} exists, so {branch} cannot be created. Choose another name.");
            }
            let state = call.engine.store.read()?;
            return Ok(base::resolve(call, &state, source, self.base_ref.unwrap_or("HEAD"), None)?.commit);
        }
        if let Some(holder) = repo.checkouts_of(branch)?.first() {
            bail!(
                BranchInUse,
                "{branch} is checked out at {}. Work there, or start a new branch from it.",
                holder.path
            );
        }
        tip.ok_or_else(|| error!(BadRef, "There is no local branch {branch}. Check its name, or create it."))
    }
}

pub fn add(call: &Call, params: AddParams) -> Result<Made> {
    call.require_write()?;
    let wanted = Wanted::new(&params.branch, params.create_branch, params.base_ref.as_deref())?;
    let (repo, source) = call.locate(params.repo_path.as_ref())?;
    let path = call.admit_path(&params.path)?;
    Ok(check_out(call, &repo.worktree(&source)?, &path, &wanted)?.1)
}

/// `path` has passed the gate.
pub fn check_out(call: &Call, source: &Worktree, path: &Path, wanted: &Wanted) -> Result<(Place, Made)> {
    let (engine, repo, branch) = (&call.engine, source.repo, &wanted.branch);
    let place = Place { path: path.into(), admin: repo.at.admin_for(&random_id("project")) };
    let event = engine.log.event("add").field("repo", &repo.at.root).field("path", &place.path).field("branch", branch);
    let _folder = call.lock_task(&place.path.to_string())?;
    let _branch = call.lock_task(&format!("{branch} of {}", repo.at.root))?;
    let commit = wanted.start(call, source)?;
    require_vacant(call, repo, &place.path)?;

    let new_parents: Vec<&Path> = parent(path).ancestors().take_while(|folder| !exists(folder)).collect();
    if wanted.is_new {
        repo.move_branch(branch, None, Some(&commit))?;
    }
    let head = Head { branch: Some(branch.clone()), tip: Some(commit.clone()) };
    let made = make_room(path).and_then(|()| make(&engine.spares, &engine.store.locks, source, &place, &head));
    if let Err(error) = made {
        // A folder that does not name our git directory is someone else's, made in the meantime.
        let ours = if place.is_linked_back() { path.into() } else { path.with_file_name(random_id(".none")) };
        let _ = unmake(&engine.store.locks, &repo.at, &Place { path: ours.into(), ..place });
        new_parents.iter().for_each(|folder| drop(fs::remove_dir(folder)));
        if wanted.is_new {
            let _ = repo.uninterrupted().move_branch(branch, Some(&commit), None);
        }
        return Err(error);
    }
    event.end("ok");
    engine.announce_change();
    let made = Made {
        path: place.path.clone(),
        branch: branch.clone(),
        base_commit: commit,
        repo_root: repo.at.root.clone(),
        title: None,
        copied: Vec::new(),
        notes: Vec::new(),
        steps: vec![Outcome { step: Step::Worktree, problem: None }],
    };
    Ok((place, made))
}

fn require_vacant(call: &Call, repo: &Repo, path: &RawPath) -> Result<()> {
    let in_git_dir = path.iter().any(|part| part.eq_ignore_ascii_case(".git"))
        || path.starts_with(&repo.at.common) && !path.starts_with(repo.at.root.join(super::WORKTREE_FOLDER));
    if in_git_dir || path.starts_with(&*call.engine.config.worktree_root) {
        bail!(InvalidParams, "{path} is in a folder that belongs to git or to tasks. Choose another path.");
    }
    if exists(path) && !fs::read_dir(path).is_ok_and(|mut entries| entries.next().is_none()) {
        bail!(PathExists, "{path} exists and is not an empty folder. Choose another path.");
    }
    if repo.at.worktrees().iter().any(|known| known.place.path == *path) {
        bail!(PathExists, "git still records a worktree at {path}. Choose another path, or `git worktree remove` it.");
    }
    Ok(())
}

/// The checkout is renamed into place, so an empty folder gives way to it.
fn make_room(path: &Path) -> Result<()> {
    if exists(path) { fs::remove_dir(path) } else { fs::create_dir_all(parent(path)) }.during("create", path)
}
