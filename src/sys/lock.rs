//! An exclusive lock between threads and processes that ends with its owner.

use std::fs::{self, File, TryLockError};
use std::io::Write;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use super::{Backoff, Cancel, fs::private_file};
use crate::error::{IoContext, Result};

/// The file is deleted on release, so locks do not pile up.
pub struct FileLock {
    file: File,
    path: PathBuf,
}

impl FileLock {
    /// Blocks. For locks that are only ever held briefly.
    pub fn take(path: &Path) -> Result<Self> {
        loop {
            let file = open(path)?;
            file.lock().during("lock", path)?;
            if let Some(lock) = Self::if_current(file, path) {
                return Ok(lock);
            }
        }
    }

    pub fn try_take(path: &Path) -> Result<Option<Self>> {
        loop {
            let file = open(path)?;
            match file.try_lock() {
                Err(TryLockError::WouldBlock) => return Ok(None),
                attempt => attempt.during("lock", path)?,
            }
            if let Some(lock) = Self::if_current(file, path) {
                return Ok(Some(lock));
            }
        }
    }

    /// `None` when the time runs out.
    pub fn take_within(path: &Path, patience: Duration, cancel: &Cancel) -> Result<Option<Self>> {
        let (started, mut backoff) = (Instant::now(), Backoff::default());
        loop {
            let lock = Self::try_take(path)?;
            if lock.is_some() || started.elapsed() >= patience {
                return Ok(lock);
            }
            cancel.check()?;
            backoff.sleep();
        }
    }

    /// A lock on a file that its last owner has since deleted locks nothing.
    fn if_current(file: File, path: &Path) -> Option<Self> {
        let is_current = file.metadata().ok()?.ino() == fs::metadata(path).ok()?.ino();
        is_current.then(|| Self { file, path: path.into() })
    }

    pub fn sign(&mut self, holder: &str) -> Result<()> {
        self.file.set_len(0).and_then(|()| self.file.write_all(holder.as_bytes())).during("write", &self.path)
    }

    /// Who signed the lock, if it is held now.
    pub fn holder(path: &Path) -> Option<String> {
        let file = File::open(path).ok()?;
        if file.try_lock_shared().is_ok() {
            let _ = file.unlock();
            return None;
        }
        std::io::read_to_string(file).ok()
    }

    /// A handle for a child process, which then keeps the lock held if this process is killed.
    pub fn share(&self) -> Result<File> {
        self.file.try_clone().during("share", &self.path)
    }
}

fn open(path: &Path) -> Result<File> {
    let open = || private_file().read(true).write(true).truncate(false).open(path);
    super::fs::in_folder_of(path, open).during("open the lock", path)
}

impl Drop for FileLock {
    fn drop(&mut self) {
        let _ = fs::remove_file(&self.path);
        // Closing is not enough while a child that is being spawned holds a copy.
        let _ = self.file.unlock();
    }
}
