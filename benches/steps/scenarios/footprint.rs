//! What the daemon costs while it holds a crowd of tasks.

use std::fs;
use std::path::PathBuf;
use std::thread::sleep;
use std::time::{Duration, Instant};
use walkdir::os::unix::MetadataExt;

use super::Field;
use crate::contenders::ready_spares;
use crate::contenders::wire::Connection;
use crate::report::{Fact, median_millis};
use crate::world::World;
use crate::{Result, checks, quiet};

const IDLE: Duration = Duration::from_secs(3);
/// The memory target is set for 16 tasks of 8,000 files.
const MEMORY_TARGET_COVERS_FILES: usize = 16 * 8_000;

pub fn run(field: &mut Field) -> Result {
    let Some((pid, entrant)) = field.entrants.iter_mut().find_map(|each| Some((each.tool.daemon()?, each))) else {
        return Ok(());
    };
    // Whatever the daemon keeps for a task, it has by now.
    for task in &entrant.tasks {
        entrant.tool.status(task)?;
    }
    checks::listed(&entrant.tasks, entrant.tool.list(&entrant.tasks)?)?;
    entrant.tool.finish_background()?;

    let (tasks, spares) = (entrant.tasks.len(), ready_spares(entrant.world));
    let memory_limit = (tasks * field.input.files <= MEMORY_TARGET_COVERS_FILES).then_some(40.0);
    let fact = |label, value, unit, at_most| Fact { label, value, unit, at_most };
    let memory = fact(format!("Resident memory with {tasks} tasks"), megabytes(pid, "VmRSS:")?, "MB", memory_limit);
    let peak = fact("Its peak, since they were created all at once".into(), megabytes(pid, "VmHWM:")?, "MB", None);
    let idle = fact(format!("CPU time in {IDLE:?} of idleness"), idle_cpu_millis(pid)?, "ms", Some(0.0));
    let disk = fact(format!("Disk taken by {} spares", spares.len()), disk_megabytes(&spares)?, "MB", None);

    let start = start_millis(entrant.world, field.scenario.rounds)?;
    let start = fact(format!("From its start to the answer to `initialize`, {tasks} tasks"), start, "ms", Some(20.0));
    field.table.facts.extend([start, memory, peak, idle, disk]);
    Ok(())
}

fn megabytes(pid: u32, key: &str) -> Result<f64> {
    let status = fs::read_to_string(format!("/proc/{pid}/status"))?;
    let value = status.lines().find_map(|line| line.strip_prefix(key)).ok_or("the daemon has ended")?;
    Ok(value.trim_end_matches("kB").trim().parse::<f64>()? * 1024.0 / 1e6)
}

fn idle_cpu_millis(pid: u32) -> Result<f64> {
    // The scheduler counts nanoseconds, but forgets threads that end. The process's own count has them, in 10 ms ticks.
    let used = || -> Result<[f64; 2]> {
        let nanos =
            quiet::thread_files(pid, "schedstat").filter_map(|line| line.split(' ').next()?.parse::<f64>().ok());
        let stat = fs::read_to_string(format!("/proc/{pid}/stat"))?;
        let (_, fields) = stat.rsplit_once(") ").ok_or("/proc has an unknown format")?;
        let ticks = fields.split(' ').skip(11).take(4).map(str::parse::<f64>).sum::<Result<f64, _>>()?;
        Ok([nanos.sum::<f64>() / 1e6, ticks * 10.0])
    };
    let before = used()?;
    sleep(IDLE);
    let after = used()?;
    Ok((after[0] - before[0]).max(after[1] - before[1]))
}

fn disk_megabytes(folders: &[PathBuf]) -> Result<f64> {
    let mut blocks = 0;
    for entry in folders.iter().flat_map(walkdir::WalkDir::new) {
        blocks += entry?.metadata()?.blocks();
    }
    Ok(blocks as f64 * 512.0 / 1e6)
}

/// Starts more daemons on the same home, as further hosts would.
fn start_millis(world: &World, rounds: usize) -> Result<f64> {
    let start = |_| {
        quiet::pause()?;
        let started = Instant::now();
        let _daemon = Connection::to_daemon(world)?;
        Ok(started.elapsed())
    };
    Ok(median_millis(&(0..rounds).map(start).collect::<Result<Vec<_>>>()?))
}
