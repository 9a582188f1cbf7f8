//! Making, watching and disposing of directories.

mod caches;
pub mod command;
mod copy;
mod headcounts;
pub mod layout;
pub mod loss;
mod make;
pub mod provision;
mod purge;
mod scan;
pub mod settle;
mod spares;
mod sweep;
mod trash;
#[cfg_attr(not(target_os = "linux"), path = "no_watch.rs")]
mod watch;

pub use make::{make, unmake};
pub use scan::{Scan, Scanner, Thoroughness};
pub use spares::Spares;
pub use trash::{Removal, Trash, TrashRecord};
