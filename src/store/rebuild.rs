//! Finds the tasks again when the state file is lost, from a copy in each one's git directory.

use std::fs;
use std::path::Path;

use super::{Phase, State, Task};
use crate::error::{IoContext, Result};
use crate::git::Place;
use crate::sys::fs::children;

const COPY: &str = "dsh-worktrees-task.json";

impl Task {
    pub fn save_copy(&self) -> Result<()> {
        let path = self.place.admin.join(COPY);
        fs::write(&path, serde_json::to_vec(self).during("encode", &path)?).during("write", &path)
    }
}

pub fn from_worktrees(root: &Path) -> State {
    let visible = |folder: std::path::PathBuf| {
        children(&folder)
            .into_iter()
            .filter(|path| !path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b".")))
    };
    let folders = visible(root.into()).flat_map(visible).flat_map(visible);
    let mut state = State { tasks: folders.filter_map(|folder| task_at(&folder)).collect(), ..State::default() };
    state.tasks.sort_by_key(|task| task.created_at);
    for task in state.tasks.clone() {
        let record = state.integration_mut(&task.lane());
        record.session = record.is_ours.then_some(task.session);
        record.source_ref = task.source_ref;
    }
    state
}

/// An agent may be able to edit the copy, so it counts only where git's own links agree with it.
fn task_at(folder: &Path) -> Option<Task> {
    let place = Place::claimed_at(folder)?;
    let task: Task = serde_json::from_slice(&fs::read(place.admin.join(COPY)).ok()?).ok()?;
    let is_sound = task.place == place
        && place.common() == *task.repo.common
        && task.repo.admin_for(&task.id) == place.admin
        && task.branch.is_ours();
    is_sound.then_some(Task { phase: Phase::Ready, ..task })
}
