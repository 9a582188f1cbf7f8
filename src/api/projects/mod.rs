//! Requests, records and results for long-lived worktrees and for conversations.

mod params;
mod records;
mod results;
mod sessions;
mod text;

pub use params::*;
pub use records::*;
pub use results::*;
pub use sessions::*;
