//! Plain types shared by every layer: names, requests, results and their text.

pub mod explain;
mod names;
mod params;
pub mod projects;
mod raw_path;
mod reply;
mod results;
pub mod schema;
pub mod text;

pub use names::*;
pub use params::*;
pub use raw_path::RawPath;
pub use reply::{LIST_LIMIT, cap_lists, reply};
pub use results::*;

/// Changes when a shim and a daemon of different releases could misunderstand each other.
pub const PROTOCOL: u32 = 1;
pub const VERSION: &str = env!("CARGO_PKG_VERSION");
