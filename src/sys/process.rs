//! Runs a program to its end, or ends it and all that it started.

use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::io::{Errno, ioctl_fionbio};
use rustix::process::{Pid, Signal, kill_process, kill_process_group};
use std::io;
use std::os::fd::OwnedFd;
use std::os::unix::process::CommandExt;
use std::process::{Child, Command, Output};
use std::time::{Duration, Instant};

use super::{Backoff, Cancel, platform};

pub enum Ended {
    Exited(Output),
    /// With what it had written to stderr.
    TimedOut(Vec<u8>),
    Cancelled,
}

const TICK: Timespec = Timespec { tv_sec: 0, tv_nsec: 25_000_000 };

/// Feeds `input` to the command's stdin and collects whichever of its outputs are piped.
pub fn run(command: &mut Command, mut input: &[u8], timeout: Duration, cancel: &Cancel) -> io::Result<Ended> {
    let started = Instant::now();
    let mut child = command.process_group(0).spawn()?;
    let mut stdin = child.stdin.take().map(OwnedFd::from);
    let mut pipes = [child.stdout.take().map(OwnedFd::from), child.stderr.take().map(OwnedFd::from)];
    for pipe in pipes.iter().chain([&stdin]).flatten() {
        ioctl_fionbio(pipe, true)?;
    }
    let mut outputs = [Vec::new(), Vec::new()];
    let mut backoff = Backoff::default();
    loop {
        // The exit is what counts: a daemon that it started (gpg-agent) may keep the pipes open.
        let status = child.try_wait()?;
        feed(&mut stdin, &mut input);
        pipes.iter_mut().zip(&mut outputs).for_each(|(pipe, output)| drain(pipe, output));
        if let Some(status) = status {
            let [stdout, stderr] = outputs;
            return Ok(Ended::Exited(Output { status, stdout, stderr }));
        }
        if cancel.is_set() {
            terminate(&mut child);
            return Ok(Ended::Cancelled);
        }
        if started.elapsed() >= timeout {
            terminate(&mut child);
            let [_, stderr] = outputs;
            return Ok(Ended::TimedOut(stderr));
        }
        let readable = pipes.iter().flatten().map(|pipe| PollFd::new(pipe, PollFlags::IN));
        let mut waits: Vec<_> = readable.chain(stdin.iter().map(|pipe| PollFd::new(pipe, PollFlags::OUT))).collect();
        if waits.is_empty() || poll(&mut waits, Some(&TICK)).is_err() {
            backoff.sleep();
        }
    }
}

fn feed(pipe: &mut Option<OwnedFd>, input: &mut &[u8]) {
    while let Some(open) = pipe {
        match rustix::io::write(&*open, input) {
            Ok(written) if written < input.len() => *input = &input[written..],
            Err(Errno::AGAIN | Errno::INTR) => return,
            _ => *pipe = None,
        }
    }
}

fn drain(pipe: &mut Option<OwnedFd>, output: &mut Vec<u8>) {
    let mut chunk = [0; 16 * 1024];
    while let Some(open) = pipe {
        match rustix::io::read(&*open, &mut chunk) {
            Ok(read @ 1..) => output.extend_from_slice(&chunk[..read]),
            Err(Errno::AGAIN | Errno::INTR) => return,
            _ => *pipe = None,
        }
    }
}

/// Asks first, so that git can remove its lock files.
fn terminate(child: &mut Child) {
    let leader = Pid::from_child(child);
    let tree = platform::descendants(leader);
    let send = |signal| {
        let _ = kill_process_group(leader, signal);
        for pid in &tree {
            let _ = kill_process(*pid, signal);
        }
    };
    send(Signal::TERM);
    let (asked, mut backoff) = (Instant::now(), Backoff::default());
    while matches!(child.try_wait(), Ok(None)) && asked.elapsed() < Duration::from_millis(500) {
        backoff.sleep();
    }
    send(Signal::KILL);
    let _ = child.wait();
}
