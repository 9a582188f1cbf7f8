//! `dsh-worktrees log`

use std::fs::File;
use std::io::{self, Read, Write};
use std::os::unix::fs::MetadataExt;
use std::time::Duration;

use crate::config::log_path;
use crate::error::{IoContext, Result};

pub fn run(lines: usize, follow: bool) -> Result<()> {
    let path = log_path();
    let mut file = match File::open(&path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => None,
        file => Some(file.during("read", &path)?),
    };
    let mut skipped = Some(lines);
    loop {
        // Looked at before the read, so that the old file's last lines are not missed.
        let successor = File::open(&path).ok().filter(|next| inode(Some(next)) != inode(file.as_ref()));
        let mut text = Vec::new();
        file.as_mut().map(|file| file.read_to_end(&mut text)).transpose().during("read", &path)?;
        let all: Vec<&[u8]> = text.split_inclusive(|byte| *byte == b'\n').collect();
        let shown = all[skipped.take().map_or(0, |lines| all.len().saturating_sub(lines))..].concat();
        if io::stdout().write_all(&shown).is_err() || !follow {
            return Ok(());
        }
        match successor {
            Some(next) => file = Some(next),
            None => std::thread::sleep(Duration::from_millis(200)),
        }
    }
}

fn inode(file: Option<&File>) -> Option<u64> {
    Some(file?.metadata().ok()?.ino())
}
