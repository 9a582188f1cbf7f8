//! Where a new task starts.

use crate::api::text::quoted;
use crate::api::{Branch, Oid};
use crate::engine::Call;
use crate::error::Result;
use crate::git::Worktree;
use crate::store::{Lane, State};
use crate::{bail, error};

pub struct Base {
    pub commit: Oid,
    /// The user's branch that this is, or grew from.
    pub source_ref: Option<String>,
    /// The session's integration branch, if this is its tip.
    pub integration: Option<Branch>,
}

pub fn resolve(call: &Call, state: &State, source: &Worktree, base_ref: &str, into: Option<&Branch>) -> Result<Base> {
    let repo = source.repo;
    let (commit, name) = match base_ref {
        "HEAD" => {
            let head = source.head()?;
            (head.commit()?.clone(), head.branch.map(|branch| branch.to_ref()))
        }
        "integration" => {
            let (branch, tip) = integration_tip(call, state, source, into)?;
            (tip, Some(branch.to_ref()))
        }
        _ => match source.resolve(base_ref)? {
            Some(found) => found,
            None => {
                source.head()?.commit()?;
                bail!(
                    BadRef,
                    "base_ref {} is not a commit in {}. Name a branch, tag or commit that exists there; nothing is fetched.",
                    quoted(base_ref),
                    repo.at.root
                )
            }
        },
    };
    let branch = name.as_deref().and_then(Branch::from_ref);
    let record = branch.clone().and_then(|branch| state.integration(&Lane { repo: repo.at.clone(), branch }));
    if let Some(record) = record.filter(|record| record.is_ours || base_ref == "integration") {
        let is_the_callers = base_ref == "integration" || record.session.as_ref() == Some(&call.caller.session_id);
        let integration = is_the_callers.then(|| record.lane.branch.clone());
        return Ok(Base { commit, source_ref: record.source_ref.clone(), integration });
    }
    let source_ref = match branch.filter(Branch::is_ours) {
        Some(ours) => {
            state.tasks_of(&repo.at).find(|task| task.branch == ours).and_then(|task| task.source_ref.clone())
        }
        None => name.filter(|name| name.starts_with("refs/heads/") || name.starts_with("refs/remotes/")),
    };
    Ok(Base { commit, source_ref, integration: None })
}

/// The branch that the caller most likely means by "integration".
fn integration_tip(call: &Call, state: &State, source: &Worktree, into: Option<&Branch>) -> Result<(Branch, Oid)> {
    let (repo, session) = (source.repo, &call.caller.session_id);
    let current = source.head()?.branch.map(|branch| branch.to_ref());
    let mut defaults: Vec<_> = super::integration::defaults(state, &repo.at, session).collect();
    defaults.sort_by_key(|record| record.source_ref == current);
    let of_tasks = state.tasks_of(&repo.at).filter(|task| task.session == *session || task.place == source.place);
    let oldest_first: Vec<&Branch> = match into {
        Some(branch) => vec![branch],
        None => {
            of_tasks.map(|task| &task.integration).chain(defaults.iter().map(|record| &record.lane.branch)).collect()
        }
    };
    for branch in oldest_first.into_iter().rev() {
        if let Some(tip) = repo.tip(branch)? {
            return Ok((branch.clone(), tip));
        }
    }
    Err(error!(
        BadRef,
        "base_ref \"integration\" has no commit yet, as this session has merged nothing here. Merge a task first, or leave base_ref out."
    ))
}
