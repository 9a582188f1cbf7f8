//! How many names each folder held when it was last listed. Adding, removing or renaming one changes
//! the folder's ctime, so a folder with the same ctime has the same names.

use rustix::fs::Stat;
use std::collections::HashMap;
use std::sync::Mutex;
use std::time::Duration;

use crate::sys::locked;

#[derive(Default)]
pub struct Headcounts(Mutex<HashMap<Identity, (ChangedAt, usize)>>);

type Identity = (u64, u64);
type ChangedAt = (u64, u64);

#[allow(clippy::unnecessary_cast, reason = "the widths of stat's fields differ between systems")]
fn describe(folder: &Stat) -> (Identity, ChangedAt) {
    ((folder.st_dev as u64, folder.st_ino as u64), (folder.st_ctime as u64, folder.st_ctime_nsec as u64))
}

impl Headcounts {
    pub fn get(&self, folder: &Stat) -> Option<usize> {
        let (identity, changed_at) = describe(folder);
        locked(&self.0).get(&identity).filter(|(then, _)| *then == changed_at).map(|(_, names)| *names)
    }

    /// `started` was read first, then `folder`, then the names.
    pub fn note(&self, folder: &Stat, names: usize, started: Duration) {
        let (identity, changed_at @ (second, _)) = describe(folder);
        // Some file systems keep whole seconds, so a further change in that second might not show.
        if second < started.as_secs() {
            locked(&self.0).insert(identity, (changed_at, names));
        }
    }
}
