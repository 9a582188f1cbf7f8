//! Knows when everything that the benchmark started has come to rest, detached processes included.

use rustix::process::{Pid, WaitOptions};
use std::fs;
use std::path::PathBuf;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::thread::sleep;
use std::time::{Duration, Instant, SystemTime};

use crate::Result;

const POLL: Duration = Duration::from_millis(4);
const AT_REST_AFTER: Duration = Duration::from_millis(30);
const STUCK_AFTER: Duration = Duration::from_secs(15);

/// Children that stay between steps. Any other child is background work, which must end.
pub fn residents() -> MutexGuard<'static, Vec<u32>> {
    static RESIDENTS: Mutex<Vec<u32>> = Mutex::new(Vec::new());
    RESIDENTS.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Makes detached processes our children, so that they can be waited for.
pub fn adopt_orphans() -> Result {
    ensure!(cfg!(target_os = "linux"), "the benchmark follows background work through /proc, so it needs Linux");
    #[cfg(target_os = "linux")]
    rustix::process::set_child_subreaper(Some(rustix::process::getpid()))?;
    Ok(())
}

/// The pause before every timed step.
pub fn pause() -> Result {
    wait_for_rest()?;
    rustix::fs::sync();
    sleep(AT_REST_AFTER);
    Ok(())
}

/// git compares times in whole seconds, so only an index written after this is not racy.
pub fn outlast_second_of(moment: SystemTime) {
    let since_epoch = moment.duration_since(SystemTime::UNIX_EPOCH).unwrap_or_default();
    let end = SystemTime::UNIX_EPOCH + Duration::from_secs(since_epoch.as_secs() + 1) + Duration::from_millis(100);
    sleep(end.duration_since(SystemTime::now()).unwrap_or_default());
}

/// Returns the moment when the last work ended.
pub fn wait_for_rest() -> Result<Instant> {
    wait_until("background processes end", || true)
}

/// Returns the moment from which `done` held and nothing ran. Fails if it stays false while nothing runs.
pub fn wait_until(what: &str, done: impl Fn() -> bool) -> Result<Instant> {
    let (mut last_work, mut at_rest_since) = (Instant::now(), None);
    loop {
        let now = Instant::now();
        let children = children_of(std::process::id());
        let detached = children.iter().filter(|pid| !residents().contains(pid) && !reap(**pid)).count();
        let working = children.into_iter().any(is_working);
        if working {
            last_work = now;
        }
        at_rest_since = (!working && detached == 0 && done()).then(|| at_rest_since.unwrap_or(now));
        match at_rest_since {
            Some(since) if now - since >= AT_REST_AFTER => return Ok(since),
            Some(_) => {}
            None => ensure!(now - last_work < STUCK_AFTER, "nothing has run for {STUCK_AFTER:?}, waiting until {what}"),
        }
        sleep(POLL);
    }
}

fn reap(pid: u32) -> bool {
    let Some(pid) = Pid::from_raw(pid.cast_signed()) else { return true };
    !matches!(rustix::process::waitpid(Some(pid), WaitOptions::NOHANG), Ok(None))
}

pub fn entries_of(folder: impl Into<PathBuf>) -> impl Iterator<Item = PathBuf> {
    fs::read_dir(folder.into()).into_iter().flatten().flatten().map(|entry| entry.path())
}

/// The file `name` of each thread that is still there.
pub fn thread_files(pid: u32, name: &str) -> impl Iterator<Item = String> {
    entries_of(format!("/proc/{pid}/task")).filter_map(move |thread| fs::read_to_string(thread.join(name)).ok())
}

fn children_of(pid: u32) -> Vec<u32> {
    let lists: String = thread_files(pid, "children").collect();
    lists.split_whitespace().filter_map(|child| child.parse().ok()).collect()
}

/// Whether it or a descendant runs, wants to run, or waits for the disk.
fn is_working(pid: u32) -> bool {
    let is_busy = |stat: String| stat.rsplit_once(") ").is_some_and(|(_, fields)| fields.starts_with(['R', 'D']));
    thread_files(pid, "stat").any(is_busy) || children_of(pid).into_iter().any(is_working)
}
