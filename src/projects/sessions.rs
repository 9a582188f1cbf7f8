//! Checks the session tools' arguments, and records forks. The plugin makes the calls into the host.

use std::num::NonZeroUsize;

use super::admit_folder;
use crate::api::RawPath;
use crate::api::projects::{Fork, ForkMode, Forked, Report, SessionForkParams, SessionListParams, SessionReadParams};
use crate::bail;
use crate::engine::Call;
use crate::error::Result;

const MAX_LISTED: usize = 200;
/// What was read comes back in one message, to be worded.
const MAX_CHARS: usize = 200_000;

fn require_at_most(name: &str, value: NonZeroUsize, limit: usize) -> Result<()> {
    if value.get() > limit {
        bail!(InvalidParams, "`{name}` can be {limit} at most. Lower it and call again.");
    }
    Ok(())
}

pub fn list(_: &Call, params: SessionListParams) -> Result<SessionListParams> {
    require_at_most("limit", params.limit, MAX_LISTED).map(|()| params)
}

pub fn read(_: &Call, params: SessionReadParams) -> Result<SessionReadParams> {
    require_at_most("maxChars", params.max_chars, MAX_CHARS).map(|()| params)
}

pub fn fork(call: &Call, mut params: SessionForkParams) -> Result<SessionForkParams> {
    call.require_write()?;
    if params.mode == ForkMode::Focus {
        if params.summary.as_deref().is_none_or(|summary| summary.trim().is_empty()) {
            bail!(InvalidParams, "A focus fork starts from `summary` alone. Give one, or use mode \"full\".");
        }
        if params.boundary.is_some() {
            bail!(InvalidParams, "A focus fork carries no history. Leave `boundary` out, or use mode \"full\".");
        }
    }
    let is_plain =
        |id: &str| (1..=100).contains(&id.len()) && id.bytes().all(|c| c.is_ascii_alphanumeric() || b"-_".contains(&c));
    if !params.new_session_id.as_deref().is_none_or(is_plain) {
        bail!(InvalidParams, "`newSessionId` takes 1 to 100 letters, digits, - and _. Change it, or leave it out.");
    }
    params.cwd = params.cwd.map(|cwd| admit_folder(call, &cwd).map(RawPath::from)).transpose()?;
    if let Some(cwd) = params.cwd.as_ref().filter(|cwd| !cwd.is_dir()) {
        bail!(InvalidParams, "`cwd` {cwd} is not a folder. Name an existing one, or make it with project_fork.");
    }
    Ok(params)
}

/// The session exists by now, so a failure to record it is one more problem to report.
pub fn record_fork(call: &Call, mut forked: Forked) -> Result<Forked> {
    call.require_write()?;
    let fork = Fork { source: forked.source.clone(), mode: forked.mode };
    let recorded = call.engine.store.update(|state| Ok(state.projects.forks.insert(forked.session_id.clone(), fork)));
    forked.problems.extend(recorded.err().map(|error| error.message));
    Ok(forked)
}

pub fn report(_: &Call, report: Report) -> Result<Report> {
    Ok(report)
}
