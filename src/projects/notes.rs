//! A folder's name, look and note in the sidebar.

use super::admit_folder;
use crate::api::RawPath;
use crate::api::projects::{ForgetParams, NoteParams, Noted, Notes};
use crate::engine::Call;
use crate::error::Result;

pub fn note(call: &Call, params: NoteParams) -> Result<Noted> {
    call.require_write()?;
    let path = RawPath::from(admit_folder(call, &params.path)?);
    call.engine.store.update(|state| {
        let folder = state.projects.folders.entry(path.clone()).or_default();
        folder.notes = params.notes.applied_to(&folder.notes)?;
        Ok(Noted { path, notes: folder.notes.clone() })
    })
}

/// Takes a folder off the list and touches nothing on disk.
pub fn forget(call: &Call, params: ForgetParams) -> Result<Noted> {
    call.require_write()?;
    let path = RawPath::from(admit_folder(call, &params.path)?);
    call.engine.store.update(|state| {
        let folders = &mut state.projects.folders;
        // git goes on listing a worktree, so that needs a mark to stay away.
        if path.join(".git").exists() {
            let folder = folders.entry(path.clone()).or_default();
            (folder.notes, folder.hidden) = (Notes::default(), true);
        } else {
            folders.remove(&path);
        }
        Ok(Noted { path, notes: Notes::default() })
    })
}
