//! Where there is no inotify there is no watcher, and every answer comes from a sweep.

use std::collections::BTreeSet;

use crate::api::RawPath;

pub enum Watcher {}

impl Watcher {
    pub fn new() -> Option<Self> {
        None
    }

    pub fn watch<'a>(&mut self, _: &RawPath, _: impl ExactSizeIterator<Item = &'a [u8]>) -> bool {
        match *self {}
    }

    pub fn take(&mut self, _: &RawPath) -> Option<BTreeSet<RawPath>> {
        match *self {}
    }

    pub fn is_watching(&self, _: &RawPath) -> bool {
        match *self {}
    }

    pub fn forget(&mut self, _: &RawPath) {
        match *self {}
    }
}
