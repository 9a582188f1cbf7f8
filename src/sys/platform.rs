//! What differs between operating systems.

use rustix::process::Pid;
use std::path::Path;

/// Lowers the calling thread and all that it starts. Elsewhere this would lower the whole process.
pub fn lower_thread_priority() {
    #[cfg(target_os = "linux")]
    let _ = rustix::process::nice(19);
}

/// Left to itself, glibc keeps room for an index in the heap of each thread that has ever read one.
pub fn return_large_blocks_when_freed() {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    // SAFETY: this only sets a parameter of the allocator.
    unsafe {
        libc::mallopt(libc::M_MMAP_THRESHOLD, 256 << 10);
    }
}

/// Has the child told to stop if this process is killed. The calling thread must wait for it. Linux only.
pub fn end_with_this_process(command: &mut std::process::Command) {
    #[cfg(target_os = "linux")]
    // SAFETY: between fork and exec this makes one system call, and allocates nothing.
    unsafe {
        use rustix::process::{Signal, set_parent_process_death_signal};
        std::os::unix::process::CommandExt::pre_exec(command, || {
            Ok(set_parent_process_death_signal(Some(Signal::TERM))?)
        });
    }
    #[cfg(not(target_os = "linux"))]
    let _ = command;
}

/// The clock that file times are taken from, which may lag the precise one.
pub fn file_clock() -> std::time::Duration {
    #[cfg(target_os = "linux")]
    let clock = rustix::time::ClockId::RealtimeCoarse;
    #[cfg(not(target_os = "linux"))]
    let clock = rustix::time::ClockId::Realtime;
    rustix::time::clock_gettime(clock).try_into().unwrap_or_default()
}

/// Children, their children and so on, including those that left the process group. Linux only.
pub fn descendants(root: Pid) -> Vec<Pid> {
    let threads = super::fs::children(Path::new(&format!("/proc/{}/task", root.as_raw_pid())));
    let lists: String = threads.iter().filter_map(|dir| std::fs::read_to_string(dir.join("children")).ok()).collect();
    let children = lists.split_whitespace().filter_map(|pid| Pid::from_raw(pid.parse().ok()?));
    children.flat_map(|child| descendants(child).into_iter().chain([child])).collect()
}

/// Free and total bytes of the file system that holds `path`.
pub fn disk_space(path: &Path) -> Option<(u64, u64)> {
    let disk = rustix::fs::statvfs(path).ok()?;
    Some((disk.f_bavail * disk.f_frsize, disk.f_blocks * disk.f_frsize))
}

/// Differs after a restart of the machine. Empty where the system does not say.
pub fn boot_id() -> String {
    std::fs::read_to_string("/proc/sys/kernel/random/boot_id").unwrap_or_default()
}
