//! The methods that both doors call, from JSON to JSON.

use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::api::explain::parse;
use crate::api::reply;
use crate::api::text::{Text, quoted};
use crate::engine::Call;
use crate::error::Result;
use crate::{error, projects, queue, tasks, upkeep};

pub type Method = fn(&Call, Value) -> Result<Value>;

pub fn find(name: &str) -> Result<Method> {
    Ok(match name {
        "worktree_create" => |call, params| typed(call, params, tasks::create::create),
        "worktree_list" => |call, params| typed(call, params, tasks::list::list),
        "worktree_status" => |call, params| typed(call, params, tasks::status::status),
        "worktree_merge" => |call, params| typed(call, params, queue::merge),
        "worktree_queue" => |call, params| typed(call, params, queue::queue),
        "worktree_cleanup" => |call, params| typed(call, params, tasks::cleanup::cleanup),
        "worktree_diff" => |call, params| typed(call, params, tasks::diff::diff),
        "checkout_changes" => |call, params| typed(call, params, tasks::diff::checkout_changes),
        "trash_list" => |call, params| typed(call, params, tasks::restore::list),
        "job_wait" => |call, params| typed(call, params, queue::job_wait),
        "lease_acquire" => |call, params| typed(call, params, tasks::lease::acquire),
        "lease_release" => |call, params| typed(call, params, tasks::lease::release),
        "project_fork" => |call, params| typed(call, params, projects::fork),
        "project_create" => |call, params| typed(call, params, projects::create),
        "worktree_add" => |call, params| typed(call, params, projects::add),
        "worktree_remove" => |call, params| typed(call, params, projects::remove),
        "project_tree" => |call, params| typed(call, params, projects::tree),
        "project_tasks" => |call, params| typed(call, params, projects::tasks),
        "project_overview" => |call, params| typed(call, params, projects::overview),
        "repo_info" => |call, params| typed(call, params, projects::repo_info),
        "workspace_note" => |call, params| typed(call, params, projects::note),
        "workspace_forget" => |call, params| typed(call, params, projects::forget),
        "session_list" => |call, params| typed(call, params, projects::sessions::list),
        "session_read" => |call, params| typed(call, params, projects::sessions::read),
        "session_fork" => |call, params| typed(call, params, projects::sessions::fork),
        "session_forked" => |call, params| typed(call, params, projects::sessions::record_fork),
        "report" => |call, params| typed(call, params, projects::sessions::report),
        _ => {
            return Err(error!(
                MethodNotFound,
                "There is no method {}. See docs/protocol.md.",
                quoted(&name[..name.floor_char_boundary(100)])
            ));
        }
    })
}

/// Operations log what they did. What they refused or failed to do is logged here.
pub fn call(call: &Call, name: &str, params: Value) -> Result<Value> {
    let mut event = call
        .engine
        .log
        .event("call")
        .field("method", name)
        .field("session", &call.caller.session_id)
        .field("cwd", &call.caller.cwd);
    for key in ["task", "worktree_id", "job_id"] {
        if let Some(value) = params[key].as_str() {
            event = event.field(key, value);
        }
    }
    let result = find(name).and_then(|method| method(call, params));
    event.debug().result(&result);
    result
}

fn typed<P: DeserializeOwned, R: Serialize + Text>(
    call: &Call,
    params: Value,
    run: fn(&Call, P) -> Result<R>,
) -> Result<Value> {
    let params = parse(params)
        .map_err(|problem| error!(InvalidParams, "Invalid arguments: {problem}. Correct them and call again."))?;
    upkeep::catch_up(&call.engine)?;
    run(call, params).map(|result| reply(&result))
}
