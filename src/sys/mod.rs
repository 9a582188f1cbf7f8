//! The operating system: processes, files, locks and threads.

mod cancel;
pub mod fs;
mod lock;
pub mod platform;
pub mod process;

pub use cancel::{Backoff, Cancel};
pub use lock::FileLock;

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{LazyLock, Mutex, MutexGuard, PoisonError};
use std::thread;

/// A panic in one request must not take the others with it, so poison is ignored.
pub fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

pub fn cores() -> usize {
    static CORES: LazyLock<usize> = LazyLock::new(|| thread::available_parallelism().map_or(1, usize::from));
    *CORES
}

/// Maps on several cores, in order, with a thread for every `per_thread` items.
/// Unlike a pool's threads these inherit the caller's priority, so background work stays there.
pub fn parallel_map<T: Sync, R: Send>(items: &[T], per_thread: usize, map: impl Fn(&T) -> R + Sync) -> Vec<R> {
    parallel_map_beside(items, per_thread, map, || ()).0
}

/// The caller's thread runs `first`, with a core to itself, and then joins in.
pub fn parallel_map_beside<T: Sync, R: Send, F>(
    items: &[T],
    per_thread: usize,
    map: impl Fn(&T) -> R + Sync,
    first: impl FnOnce() -> F,
) -> (Vec<R>, F) {
    share_out(items, (items.len() / per_thread).min(cores()), map, first)
}

/// For work that mostly waits for the disk, where more threads than cores pay off.
pub fn map_on_threads<T: Sync, R: Send>(items: &[T], threads: usize, map: impl Fn(&T) -> R + Sync) -> Vec<R> {
    share_out(items, threads, map, || ()).0
}

fn share_out<T: Sync, R: Send, F>(
    items: &[T],
    threads: usize,
    map: impl Fn(&T) -> R + Sync,
    first: impl FnOnce() -> F,
) -> (Vec<R>, F) {
    let next = AtomicUsize::new(0);
    let work = || {
        let claim = || Some(next.fetch_add(1, Ordering::Relaxed)).filter(|at| *at < items.len());
        std::iter::from_fn(claim).map(|at| (at, map(&items[at]))).collect::<Vec<_>>()
    };
    let (mut results, first) = thread::scope(|scope| {
        let threads = threads.min(items.len()).min(16);
        let helpers: Vec<_> = (1..threads).map(|_| scope.spawn(work)).collect();
        let first = first();
        let mut results = work();
        for helper in helpers {
            results.extend(helper.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)));
        }
        (results, first)
    });
    results.sort_by_key(|(at, _)| *at);
    (results.into_iter().map(|(_, result)| result).collect(), first)
}

/// Runs `aside` on another thread while this one runs `main`.
pub fn both<A: Send, M>(aside: impl FnOnce() -> A + Send, main: impl FnOnce() -> M) -> (A, M) {
    thread::scope(|scope| {
        let (aside, main) = (scope.spawn(aside), main());
        (aside.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)), main)
    })
}
