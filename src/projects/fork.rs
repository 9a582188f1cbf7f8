//! `project_fork`: a checkout, then steps that may each fail without undoing it.

use std::path::PathBuf;

use super::add::{Wanted, check_out};
use super::{WORKTREE_FOLDER, gitignore};
use crate::api::projects::{Lineage, Made, Notes, Outcome, ProjectCreateParams, ProjectForkParams, Step};
use crate::api::{Branch, RawPath};
use crate::checkout::command::{self, Site};
use crate::checkout::provision::provision;
use crate::engine::Call;
use crate::error::Result;
use crate::git::{Place, RepoRef, Worktree};
use crate::store::{Birth, Folder, Provisions};
use crate::sys::fs::resolve;

pub fn fork(call: &Call, params: ProjectForkParams) -> Result<Made> {
    create(call, params.into())
}

pub fn create(call: &Call, params: ProjectCreateParams) -> Result<Made> {
    call.require_write()?;
    let wanted = Wanted::new(&params.branch, params.create_branch, params.base_ref.as_deref())?;
    let notes = params.notes.applied_to(&Notes::default())?;
    let (repo, source) = call.locate(params.repo_path.as_ref())?;
    let source = repo.worktree(&source)?;
    let path = match &params.path {
        Some(path) => call.admit_path(path)?,
        None => default_path(call, &repo.at, &wanted.branch)?,
    };
    let (place, mut made) = check_out(call, &source, &path, &wanted)?;
    made.title = notes.title.clone();

    let outcome = |step, problem: Option<crate::error::Error>| Outcome { step, problem: problem.map(|it| it.message) };
    if path.starts_with(repo.at.root.join(WORKTREE_FOLDER)) && !repo.at.is_bare() {
        match gitignore::ignore_worktree_folder(call, &repo) {
            Ok(false) => {}
            added => made.steps.push(outcome(Step::Gitignore, added.err())),
        }
    }
    let copied = repo.worktree(&place).and_then(|new| provision(&call.engine.scanner, &source, &new, &mut made.notes));
    let provisions = copied.clone().unwrap_or_default();
    made.copied = provisions.copied_paths();
    // Recorded first, as that reserves the ports which the setup command is given.
    let port_base = record(call, &place, &made, notes, provisions);
    let set_up = copied.and(port_base.clone()).and_then(|port_base| run_setup(call, &source, &place, port_base));
    made.steps.extend([outcome(Step::Provision, set_up.err()), outcome(Step::Lineage, port_base.err())]);
    Ok(made)
}

/// The repository has passed the gate, so its own folder does too, unless a link leads out of it.
fn default_path(call: &Call, repo: &RepoRef, branch: &Branch) -> Result<PathBuf> {
    let path = repo.root.join(WORKTREE_FOLDER).join(&**branch);
    if resolve(&path) == path { Ok(path) } else { call.admit_path(&path.into()) }
}

/// Gives the first of the worktree's ports.
fn record(call: &Call, place: &Place, made: &Made, notes: Notes, provisions: Provisions) -> Result<u16> {
    let (repo_root, base_commit) = (made.repo_root.clone(), made.base_commit.clone());
    let lineage = Lineage { repo_root, base_commit, session_id: call.caller.session_id.clone() };
    call.engine.store.update(|state| {
        let port_base = state.free_port_base();
        let birth = Some(Birth { admin: place.admin.clone(), lineage, port_base, provisions });
        state.projects.folders.insert(place.path.clone(), Folder { notes, birth, ..Folder::default() });
        Ok(port_base)
    })
}

fn run_setup(call: &Call, source: &Worktree, place: &Place, port_base: u16) -> Result<()> {
    let (repo, id) = (source.repo, &RawPath::from(place.admin.name()).to_string());
    let commands = &call.engine.config.repo([&repo.at.root, source.path()]);
    Site { repo, commands, id, path: &place.path, source: source.path(), port_base, log_name: id }
        .run(command::Step::Setup)
}
