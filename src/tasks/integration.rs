//! Which branch a task merges into, and which branches the queue may move.

use super::base::Base;
use super::merged::has_reached;
use super::naming::require_room_for;
use crate::api::Branch;
use crate::api::text::quoted;
use crate::bail;
use crate::checkout::layout::{numbered, session_folder};
use crate::config::Config;
use crate::error::Result;
use crate::git::{Repo, RepoRef, is_valid_branch};
use crate::store::{Integration, Lane, State};

pub(super) fn defaults<'s>(
    state: &'s State,
    repo: &'s RepoRef,
    session: &'s str,
) -> impl Iterator<Item = &'s Integration> {
    state
        .integrations
        .iter()
        .filter(move |known| known.lane.repo.common == repo.common && known.session.as_deref() == Some(session))
}

fn current<'s>(state: &'s State, repo: &'s RepoRef, session: &'s str, base: &Base) -> Option<&'s Integration> {
    let fits = |known: &&Integration| {
        base.source_ref.is_none() || known.source_ref.is_none() || known.source_ref == base.source_ref
    };
    defaults(state, repo, session).filter(fits).last()
}

/// The session's branch, if all of it has reached the user's. After a squash it would only cause false conflicts.
pub(super) fn spent(state: &State, repo: &Repo, session: &str, base: &Base) -> Result<Option<Branch>> {
    let (Some(known), Some(source_ref)) = (current(state, &repo.at, session, base), &base.source_ref) else {
        return Ok(None);
    };
    let Some(source) = repo.read_ref(source_ref)? else { return Ok(None) };
    let is_spent = match (repo.tip(&known.lane.branch)?, &known.landed) {
        (Some(tip), _) => has_reached(repo, &tip, &source)?,
        // Deleted, so the user is done with it. Tasks that landed there still need its record.
        (None, landed) => landed.is_some(),
    };
    Ok(is_spent.then(|| known.lane.branch.clone()))
}

/// The session's branch for a task that starts at `base`, recorded if it is new.
pub(super) fn choose(
    state: &mut State,
    repo: &Repo,
    session: &str,
    base: &Base,
    spent: Option<&Branch>,
) -> Result<Branch> {
    let known = current(state, &repo.at, session, base).map(|known| known.lane.clone());
    let lane = match known.filter(|lane| Some(&lane.branch) != spent) {
        Some(lane) => lane,
        None => fresh_lane(state, repo, session)?,
    };
    let record = state.integration_mut(&lane);
    record.session = Some(session.into());
    record.source_ref = record.source_ref.take().or(base.source_ref.clone());
    Ok(lane.branch)
}

fn fresh_lane(state: &State, repo: &Repo, session: &str) -> Result<Lane> {
    for name in numbered(&format!("{}{}", Branch::INTEGRATION, session_folder(session))) {
        let lane = Lane { repo: repo.at.clone(), branch: Branch(name) };
        // Case is ignored, as some file systems ignore it.
        let is_namesake = |known: &Integration| {
            known.lane.repo.common == repo.at.common && known.lane.branch.eq_ignore_ascii_case(&lane.branch)
        };
        if !state.integrations.iter().any(is_namesake) && super::naming::is_free(repo, &lane.branch)? {
            return Ok(lane);
        }
    }
    unreachable!("there is always another number")
}

pub fn parse_branch(name: &str) -> Result<Branch> {
    let name = name.strip_prefix("refs/heads/").unwrap_or(name);
    if name.len() > 200 || !is_valid_branch(name) {
        bail!(
            InvalidParams,
            "integration_branch {} is not a valid branch name. Leave it out, or name another.",
            quoted(name)
        );
    }
    Ok(Branch(name.into()))
}

/// Records that the queue may move `branch`, which a caller named, or refuses.
pub fn adopt(state: &mut State, config: &Config, repo: &Repo, branch: &Branch) -> Result<()> {
    let lane = Lane { repo: repo.at.clone(), branch: branch.clone() };
    let is_unborn = repo.tip(branch)?.is_none();
    if is_unborn {
        require_room_for(repo, branch)?;
    }
    // An unborn branch that is checked out is the user's.
    let is_ours = branch.starts_with(Branch::INTEGRATION)
        || is_unborn && !branch.is_ours() && repo.checkouts_of(branch)?.is_empty();
    state.integration_mut(&lane).is_ours |= is_ours;
    require_managed(state, config, repo, branch)
}

pub fn require_managed(state: &State, config: &Config, repo: &Repo, branch: &Branch) -> Result<()> {
    let record =
        state.integration(&Lane { repo: repo.at.clone(), branch: branch.clone() }).filter(|record| record.is_ours);
    let is_managed = match record {
        _ if branch.is_ours() => branch.starts_with(Branch::INTEGRATION),
        _ if config.integration_branches.0.is_match(&**branch) => true,
        // The user may have taken the name before our first merge.
        Some(record) => match (&record.landed, repo.tip(branch)?) {
            (Some(landed), Some(tip)) => repo.contains(&tip, landed)?,
            (None, Some(tip)) => state.jobs_in(&record.lane).any(|job| job.is_landing(&tip)),
            (_, None) => true,
        },
        None => false,
    };
    if !is_managed {
        bail!(
            BranchNotManaged,
            "The queue moves only branches that it created, and {branch} is not one. Leave integration_branch out, or ask the user to list it under integrationBranches."
        );
    }
    Ok(())
}
