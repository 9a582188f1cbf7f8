//! Named points at which tests stop the process. Release builds contain none of this.

#[cfg(not(debug_assertions))]
#[inline(always)]
pub fn point(_name: &str) {}

#[cfg(debug_assertions)]
pub fn point(name: &str) {
    use rustix::process::{Signal, getpid, kill_process};
    use std::io::Write;
    use std::{env, fs, path::Path, thread, time::Duration};

    if let Some(trace) = env::var_os("DSH_WORKTREES_FAULT_TRACE") {
        let file = fs::OpenOptions::new().create(true).append(true).open(trace);
        file.and_then(|mut file| file.write_all(format!("{name}\n").as_bytes())).expect("the fault trace is writable");
    }
    let fault = env::var("DSH_WORKTREES_FAULT").unwrap_or_default();
    match fault.split_once(":pause:") {
        Some((point, file)) if point == name => {
            fs::write(file, "").expect("the pause file is writable");
            while Path::new(file).exists() {
                thread::sleep(Duration::from_millis(5));
            }
        }
        None if fault == name => kill_process(getpid(), Signal::KILL).expect("a process may end itself"),
        _ => {}
    }
}
