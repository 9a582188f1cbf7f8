//! Lineage and notes, as both the state file and the results have them.

use serde::{Deserialize, Serialize};

use super::ForkMode;
use crate::api::text::{is_unsafe, quoted};
use crate::api::{Oid, RawPath};
use crate::bail;
use crate::error::Result;

const ICONS: [&str; 6] = ["branch", "folder", "code", "data", "goal", "sparkle"];
const COLORS: [&str; 7] = ["gray", "blue", "green", "amber", "red", "purple", "teal"];
const TITLE_CHARS: usize = 200;
const NOTE_CHARS: usize = 2000;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Lineage {
    pub repo_root: RawPath,
    pub base_commit: Oid,
    pub session_id: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Fork {
    pub source: String,
    pub mode: ForkMode,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Notes {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub title: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub icon: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub color: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub note: Option<String>,
}

/// A change to [`Notes`]: an absent field stays, and an empty one is cleared.
#[derive(Debug, Default, Deserialize)]
pub struct NoteEdit {
    pub title: Option<String>,
    pub icon: Option<String>,
    pub color: Option<String>,
    pub note: Option<String>,
}

impl NoteEdit {
    pub fn applied_to(&self, old: &Notes) -> Result<Notes> {
        let field = |edit: &Option<String>, old: &Option<String>| match edit.as_deref().map(str::trim) {
            None => old.clone(),
            Some("") => None,
            Some(text) => Some(text.to_owned()),
        };
        let notes = Notes {
            title: field(&self.title, &old.title),
            icon: field(&self.icon, &old.icon),
            color: field(&self.color, &old.color),
            note: field(&self.note, &old.note),
        };
        notes.check()?;
        Ok(notes)
    }
}

impl Notes {
    fn check(&self) -> Result<()> {
        for (key, value, choices) in [("icon", &self.icon, &ICONS[..]), ("color", &self.color, &COLORS[..])] {
            if let Some(value) = value.as_deref().filter(|value| !choices.contains(value)) {
                bail!(InvalidParams, "There is no {key} {}. Use one of {}.", quoted(value), choices.join(", "));
            }
        }
        for (key, value, limit) in [("title", &self.title, TITLE_CHARS), ("note", &self.note, NOTE_CHARS)] {
            if value.as_ref().is_some_and(|value| value.chars().count() > limit) {
                bail!(InvalidParams, "The {key} is too long. Keep it to {limit} characters.");
            }
        }
        if self.title.as_ref().is_some_and(|title| title.contains(is_unsafe)) {
            bail!(InvalidParams, "The title holds a line break or a control character. Use one plain line.");
        }
        Ok(())
    }
}
