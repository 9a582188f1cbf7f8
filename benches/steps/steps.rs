//! The rows of the tables, with their targets.

use crate::contenders::Who::{self, Plain, Tuned, TunedFsync, Worktrunk};

#[derive(Clone, Copy, PartialEq)]
pub struct Step {
    /// What selects it in `STEPS`.
    pub name: &'static str,
    pub label: &'static str,
    /// How many times faster than which peer the wire and the shim must be.
    pub target: Option<(f64, Who)>,
    /// Whether the CLI must beat worktrunk.
    pub cli_target: bool,
}

const fn step(name: &'static str, label: &'static str, factor: f64, peer: Who) -> Step {
    Step { name, label, target: Some((factor, peer)), cli_target: true }
}

const fn figure(name: &'static str, label: &'static str) -> Step {
    Step { name, label, target: None, cli_target: false }
}

pub const CREATE: Step = step("create", "Create, a spare ready", 3.0, Tuned);
pub const COLD_CREATE: Step = step("cold", "Create, no spare", 1.0, Tuned);
pub const STATUS: Step = step("status", "Status after an edit", 2.0, Tuned);
pub const LIST: Step = step("list", "List {tasks} tasks, one just edited", 10.0, Tuned);
pub const MERGE: Step = step("merge", "Collect and merge, clean", 2.0, Tuned);
/// The timings of `MERGE` again, beside a script that also syncs to disk.
pub const SYNCED_MERGE: Step =
    Step { cli_target: false, ..step("merge", "The same, tuned with `core.fsync`", 2.0, TunedFsync) };
pub const CLEANUP: Step = step("cleanup", "Cleanup", 2.0, Tuned);
pub const CONFLICT: Step = step("conflict", "Merge to a conflict scene", 5.0, Plain);
pub const BURST: Step = step("burst", "{tasks} tasks at once, background work included", 2.0, Worktrunk);
pub const FIRST_STATUS: Step = figure("first-status", "The agent's first `git status`, from a spare");
pub const COLD_FIRST_STATUS: Step = figure("first-status", "The agent's first `git status`, no spare");
pub const LONE_FORECAST: Step = step("forecast", "Status among {tasks} dirty tasks, no overlap", 2.0, Tuned);
pub const FORECAST: Step = figure("forecast", "Forecast of a conflict and an overlap among {tasks} dirty tasks");
pub const FOOTPRINT: Step = figure("footprint", "The daemon's start, memory, idle CPU and spares");
pub const PROVISION: Step = step("provision", "Create and copy `node_modules` (plain: `cp -a`)", 1.0, Plain);

/// In the order of a table.
pub const ALL: [Step; 15] = [
    CREATE,
    COLD_CREATE,
    STATUS,
    LIST,
    MERGE,
    SYNCED_MERGE,
    CLEANUP,
    CONFLICT,
    BURST,
    FIRST_STATUS,
    COLD_FIRST_STATUS,
    LONE_FORECAST,
    FORECAST,
    FOOTPRINT,
    PROVISION,
];
