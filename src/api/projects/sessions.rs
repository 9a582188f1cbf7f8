//! The session tools. Only the host can read a session, so each takes two requests: the daemon
//! checks the arguments and fills in defaults, and then words what the plugin found.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use std::num::NonZeroUsize;

use super::Made;
use crate::api::RawPath;

/// Lists dsh sessions, newest first, stored ones included.
#[derive(Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "camelCase", default)]
pub struct SessionListParams {
    /// How many to list. Default: 20.
    pub limit: NonZeroUsize,
    /// Only sessions whose directory holds this text.
    pub cwd_contains: String,
}

impl Default for SessionListParams {
    fn default() -> Self {
        Self { limit: const { NonZeroUsize::new(20).unwrap() }, cwd_contains: String::new() }
    }
}

/// Reads what the user and the model said in another session, without waking it.
#[derive(Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub struct SessionReadParams {
    /// An id from session_list.
    pub session_id: String,
    /// tail: the latest messages. full: from the first message on. Default: tail.
    #[serde(default)]
    pub mode: ReadMode,
    /// The most characters to read. Default: 12000.
    #[serde(default = "default_max_chars")]
    pub max_chars: NonZeroUsize,
}

fn default_max_chars() -> NonZeroUsize {
    const { NonZeroUsize::new(12_000).unwrap() }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum ReadMode {
    #[default]
    Tail,
    Full,
}

/// Starts a new session from another one, for the user to carry on in.
#[derive(Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub struct SessionForkParams {
    /// An id from session_list.
    pub source_session_id: String,
    /// full: carry the history. focus: start from summary alone. Default: full.
    #[serde(default)]
    pub mode: ForkMode,
    /// All that the new session needs to know. Required for focus.
    pub summary: Option<String>,
    /// For full: a message's number from session_read. The history ends with that message's turn.
    /// Default: the last finished turn.
    pub boundary: Option<u64>,
    /// The new session's id. Default: a random one.
    pub new_session_id: Option<String>,
    /// The directory to work in, such as another worktree. Default: the source's.
    pub cwd: Option<RawPath>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum ForkMode {
    #[default]
    Full,
    Focus,
}

/// A fork that the plugin has made.
#[derive(Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Forked {
    pub session_id: String,
    pub source: String,
    pub mode: ForkMode,
    pub cwd: Option<RawPath>,
    pub boundary: Option<u64>,
    /// Steps that failed after the session was made.
    pub problems: Vec<String>,
}

/// What the plugin got from the host, to be worded.
#[derive(Debug, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Report {
    ProjectFork(Made),
    SessionList {
        sessions: Vec<SessionRow>,
        total: usize,
    },
    SessionRead {
        id: String,
        title: Option<String>,
        cwd: Option<RawPath>,
        mode: ReadMode,
        messages: Vec<Message>,
        total: usize,
    },
    SessionDigest {
        id: String,
        messages: Vec<Message>,
        total: usize,
    },
}

/// The text is the whole answer to a report.
impl Serialize for Report {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serde_json::Map::new().serialize(serializer)
    }
}

#[derive(Debug, Deserialize)]
pub struct SessionRow {
    pub id: String,
    pub title: Option<String>,
    pub cwd: Option<RawPath>,
    #[serde(with = "jiff::fmt::serde::timestamp::millisecond::required")]
    pub created_at: jiff::Timestamp,
    pub live: bool,
    pub parent: Option<String>,
    pub subagent: bool,
}

#[derive(Debug, Deserialize)]
pub struct Message {
    pub seq: u64,
    pub role: String,
    pub text: String,
    pub cut: bool,
}
