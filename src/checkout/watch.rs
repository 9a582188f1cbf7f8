//! Change events, by inotify. The kernel queues an event before the write that caused it returns,
//! so reading the queue to its end is the barrier: no thread, no timer, and no CPU when idle.

use inotify::{EventMask, Inotify, WatchDescriptor, WatchMask};
use std::collections::{BTreeSet, HashMap};
use std::io::ErrorKind;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::MetadataExt;
use std::sync::Arc;

use crate::api::RawPath;

/// ext, XFS, Btrfs, tmpfs, overlayfs, ZFS, F2FS, bcachefs. A network or FUSE mount can change unseen.
const LOCAL_FILE_SYSTEMS: [u32; 8] =
    [0xef53, 0x5846_5342, 0x9123_683e, 0x0102_1994, 0x794c_7630, 0x2fc1_2fc1, 0xf2f5_2010, 0xca45_1a4e];
/// Beyond this a sweep is cheaper than the list.
const TOUCHED_LIMIT: usize = 1024;

pub struct Watcher {
    inotify: Inotify,
    budget: usize,
    folders: HashMap<WatchDescriptor, (Arc<RawPath>, RawPath)>,
    roots: HashMap<Arc<RawPath>, Root>,
}

struct Root {
    inode: u64,
    touched: BTreeSet<RawPath>,
}

impl Watcher {
    pub fn new() -> Option<Self> {
        let limit: usize =
            std::fs::read_to_string("/proc/sys/fs/inotify/max_user_watches").ok()?.trim().parse().ok()?;
        Some(Self { inotify: Inotify::init().ok()?, budget: limit / 4, folders: HashMap::new(), roots: HashMap::new() })
    }

    /// Starts afresh on `folders` of `root`, parents first. False if they cannot all be watched.
    pub fn watch<'a>(&mut self, root: &RawPath, folders: impl ExactSizeIterator<Item = &'a [u8]>) -> bool {
        self.drain();
        let others = self.folders.values().filter(|(owner, _)| **owner != *root).count();
        let is_local = rustix::fs::statfs(&**root).is_ok_and(|disk| LOCAL_FILE_SYSTEMS.contains(&(disk.f_type as u32)));
        let inode = root.metadata().ok().filter(|_| is_local && others + folders.len() <= self.budget);
        let is_watched = inode.is_some_and(|found| self.add(root, found.ino(), folders).is_ok());
        if !is_watched {
            self.forget(root);
        }
        is_watched
    }

    fn add<'a>(&mut self, root: &RawPath, inode: u64, folders: impl Iterator<Item = &'a [u8]>) -> std::io::Result<()> {
        let changes =
            WatchMask::MODIFY | WatchMask::CLOSE_WRITE | WatchMask::ATTRIB | WatchMask::CREATE | WatchMask::DELETE;
        let mask = changes | WatchMask::MOVE | WatchMask::MOVE_SELF | WatchMask::ONLYDIR | WatchMask::DONT_FOLLOW;
        let root = Arc::new(root.clone());
        self.roots.insert(root.clone(), Root { inode, touched: BTreeSet::new() });
        for folder in folders.map(RawPath::from) {
            let watch = match self.inotify.watches().add(root.join(&folder), mask) {
                // The watch on its parent covers a folder that is not there.
                Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => continue,
                watch => watch?,
            };
            match self.folders.get(&watch) {
                Some((owner, _)) if *owner != root => return Err(ErrorKind::ResourceBusy.into()),
                // It was moved here, or is reached through a link. Its events count for one name only.
                Some((_, known)) if *known != folder => self.touch(&root, known.clone()),
                _ => {}
            }
            self.folders.insert(watch, (root.clone(), folder));
        }
        Ok(())
    }

    /// The paths touched since the last call. `None` if some may have been missed.
    pub fn take(&mut self, root: &RawPath) -> Option<BTreeSet<RawPath>> {
        self.drain();
        let watched =
            self.roots.get_mut(root).filter(|known| root.metadata().is_ok_and(|now| now.ino() == known.inode))?;
        Some(std::mem::take(&mut watched.touched)).filter(|touched| touched.len() < TOUCHED_LIMIT)
    }

    pub fn is_watching(&self, root: &RawPath) -> bool {
        self.roots.contains_key(root)
    }

    pub fn forget(&mut self, root: &RawPath) {
        if self.roots.remove(root).is_some() {
            for (watch, _) in self.folders.extract_if(|_, (owner, _)| **owner == *root) {
                let _ = self.inotify.watches().remove(watch);
            }
        }
    }

    fn touch(&mut self, root: &RawPath, path: RawPath) {
        if let Some(Root { touched, .. }) = self.roots.get_mut(root).filter(|known| known.touched.len() < TOUCHED_LIMIT)
        {
            touched.insert(path);
        }
    }

    fn drain(&mut self) {
        let mut buffer = [0; 16 * 1024];
        loop {
            match self.inotify.read_events(&mut buffer) {
                Ok(events) => events.for_each(|event| self.note(event)),
                Err(error) if error.kind() == ErrorKind::WouldBlock => return,
                Err(_) => return self.distrust_all(),
            }
        }
    }

    fn note(&mut self, event: inotify::Event<&std::ffi::OsStr>) {
        if event.mask.contains(EventMask::Q_OVERFLOW) {
            return self.distrust_all();
        }
        let Some((root, folder)) = self.folders.get(&event.wd).cloned() else { return };
        let is_gone = event.mask.intersects(EventMask::IGNORED | EventMask::MOVE_SELF | EventMask::UNMOUNT);
        if event.mask.contains(EventMask::IGNORED) {
            self.folders.remove(&event.wd);
        }
        match event.name {
            Some(name) if name == ".git" && folder.bytes().is_empty() => {}
            Some(name) => self.touch(&root, folder.child(name.as_bytes())),
            None if is_gone && folder.bytes().is_empty() => self.forget(&root),
            None if is_gone => self.touch(&root, folder),
            None => {}
        }
    }

    /// No folder has inode 0, so each is swept at its next use.
    fn distrust_all(&mut self) {
        self.roots.values_mut().for_each(|root| root.inode = 0);
    }
}
