//! The gate: which repositories a caller may reach. It fails closed.

use std::path::{Path, PathBuf};

use super::Call;
use crate::api::{JobId, RawPath, TaskId};
use crate::config::expand_tilde;
use crate::error::{Error, Result};
use crate::git::{Discovered, Place, Repo, RepoRef, discover};
use crate::store::{Job, Task};
use crate::sys::fs::resolve;
use crate::{bail, error};

impl Call {
    /// The repository that contains `repo_path`, by default the caller's cwd, and the checkout that does.
    pub fn locate(&self, repo_path: Option<&RawPath>) -> Result<(Repo, Place)> {
        let path = self.full_path(repo_path.unwrap_or(&self.caller.cwd))?;
        let (repo, place) = if self.is_trusted(&path) {
            self.find(&path)?
        } else {
            // An agent may have moved its cwd to another worktree of a repository that it may reach.
            let is_cwd = self.caller.start_dir.is_some() && path.starts_with(resolve(&self.caller.cwd));
            let found = is_cwd.then(|| self.find(&path).ok()).flatten().filter(|(repo, _)| self.admit(repo).is_ok());
            found.ok_or_else(|| refusal(&path))?
        };
        Ok((self.git.open(&repo)?, place))
    }

    /// A path that the caller named, with its links resolved. It need not exist.
    pub fn admit_path(&self, path: &RawPath) -> Result<PathBuf> {
        let path = self.full_path(path)?;
        if self.is_trusted(&path) { Ok(path) } else { Err(refusal(&path)) }
    }

    /// Passes if a trusted folder holds one of the repository's checkouts, or lies in one.
    pub fn admit(&self, repo: &RepoRef) -> Result<()> {
        if self.is_trusted(&repo.root) {
            return Ok(());
        }
        let is_inside = |folder: &PathBuf| self.find(folder).is_ok_and(|(found, _)| found.common == repo.common);
        let is_held = |place: &Place| self.is_trusted(&place.path) && place.is_linked_back();
        let is_admitted = self.trusted_folders().any(|folder| is_inside(&folder))
            || repo.worktrees().iter().any(|known| is_held(&known.place));
        if is_admitted { Ok(()) } else { Err(refusal(&repo.root)) }
    }

    pub fn task(&self, id: &TaskId) -> Result<Task> {
        let task = self.engine.store.read()?.task(id)?.clone();
        self.admit(&task.repo)?;
        Ok(task)
    }

    pub fn job(&self, id: &JobId) -> Result<Job> {
        let job = self.engine.store.read()?.job(id)?.clone();
        self.admit(&job.lane.repo)?;
        Ok(job)
    }

    fn full_path(&self, path: &RawPath) -> Result<PathBuf> {
        if path.bytes().len() > 4096 || path.bytes().contains(&0) {
            bail!(InvalidParams, "That is not a path: it is too long, or has a NUL character.");
        }
        Ok(resolve(&self.caller.cwd.join(expand_tilde(path))))
    }

    fn trusted_folders(&self) -> impl Iterator<Item = PathBuf> {
        let (caller, config) = (&self.caller, &self.engine.config);
        let workspaces = caller.workspaces.iter().filter(|_| config.require_workspace_registration);
        let callers =
            [caller.start_dir.as_ref().unwrap_or(&caller.cwd)].into_iter().chain(workspaces).map(|path| &**path);
        let folders = callers.chain(config.allowed_roots.iter().map(|root| &**root));
        folders.filter(|folder| folder.is_absolute()).map(resolve)
    }

    fn is_trusted(&self, path: &Path) -> bool {
        self.is_person() || self.trusted_folders().any(|folder| path.starts_with(folder))
    }

    /// Our own records come first, as the `.git` file of a task or a scene is an agent's to edit.
    fn find(&self, path: &Path) -> Result<(RepoRef, Place)> {
        let state = self.engine.store.read()?;
        let tasks = state.tasks.iter().map(|task| (&task.repo, &task.place));
        let scenes = state.jobs.iter().filter_map(|job| Some((&job.lane.repo, job.scene.as_ref()?)));
        let is_nested =
            |top: &Path| path.ancestors().take_while(|above| *above != top).any(|above| above.join(".git").exists());
        if let Some((repo, place)) =
            tasks.chain(scenes).find(|(_, at)| path.starts_with(&at.path) && !is_nested(&at.path))
        {
            return Ok((repo.clone(), place.clone()));
        }
        let Discovered { repo, place, is_acknowledged } = discover(&self.git, path)?;
        if !(is_acknowledged || self.is_trusted(&place.admin) && self.is_trusted(&repo.common)) {
            return Err(refusal(&repo.common));
        }
        Ok((repo, place))
    }
}

fn refusal(path: &Path) -> Error {
    error!(
        RepoNotAllowed,
        "{} is outside this session's folder and the registered workspaces. Work from inside that repository, or ask the user to add it to allowedRoots.",
        RawPath::from(path)
    )
}
