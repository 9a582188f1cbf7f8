//! What is kept about long-lived worktrees and forked sessions.

use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

use super::Provisions;
use crate::api::RawPath;
use crate::api::projects::{Fork, Lineage, Notes};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Projects {
    pub folders: BTreeMap<RawPath, Folder>,
    /// By the fork's session id.
    pub forks: BTreeMap<String, Fork>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Folder {
    pub notes: Notes,
    /// Taken off the list by a person, although git still knows it.
    pub hidden: bool,
    /// Removed by us. The record stays for as long as the trash can bring the folder back.
    pub trashed: bool,
    pub birth: Option<Birth>,
}

/// How we made a worktree.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Birth {
    /// Its git directory, which tells it from a later worktree in the same folder.
    pub admin: RawPath,
    pub lineage: Lineage,
    pub port_base: u16,
    pub provisions: Provisions,
}

impl Projects {
    pub fn ports(&self) -> impl Iterator<Item = u16> {
        self.folders.values().filter_map(|folder| Some(folder.birth.as_ref()?.port_base))
    }
}
