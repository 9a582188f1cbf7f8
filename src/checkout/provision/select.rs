//! Which of the source's untracked files a new worktree gets.

use ignore::gitignore::{Gitignore, GitignoreBuilder};
use std::io::ErrorKind;

use crate::api::RawPath;
use crate::checkout::Scanner;
use crate::checkout::caches::is_cache;
use crate::error;
use crate::error::Result;
use crate::git::Worktree;
use crate::sys::fs::{children, exists};

const INSTRUCTION_FILES: [&str; 4] = ["AGENTS.md", "AGENTS.local.md", "CLAUDE.md", "CLAUDE.local.md"];

pub fn is_instruction_file(path: &RawPath) -> bool {
    INSTRUCTION_FILES.iter().any(|name| name.as_bytes() == path.name())
}

/// `.worktreeinclude`
struct Include {
    matcher: Gitignore,
    patterns: Vec<String>,
}

impl Include {
    fn read(source: &RawPath) -> Result<Self> {
        let file = source.child(b".worktreeinclude");
        let invalid = |problem: String| error!(InvalidConfig, "{file} {problem}. Correct it and try again.");
        let text = match std::fs::read_to_string(&file) {
            Err(error) if error.kind() == ErrorKind::NotFound => String::new(),
            text => text.map_err(|error| invalid(format!("cannot be read as UTF-8 text ({error})")))?,
        };
        if text.contains('\0') {
            return Err(invalid("is not UTF-8 text".into()));
        }
        if text.lines().any(|line| line.trim_end().contains('\r')) {
            return Err(invalid("has lines that end in a carriage return alone; save it with LF or CRLF".into()));
        }
        let mut builder = GitignoreBuilder::new("");
        let lines = text.trim_start_matches('\u{feff}').lines();
        for (at, line) in lines.clone().enumerate() {
            builder
                .add_line(None, line)
                .map_err(|error| invalid(format!("has a bad pattern on line {}: {error}", at + 1)))?;
        }
        let matcher = builder.build().map_err(|error| invalid(error.to_string()))?;
        let patterns = lines.map(str::trim).filter(|line| !line.is_empty() && !line.starts_with(['#', '!']));
        Ok(Self { matcher, patterns: patterns.map(String::from).collect() })
    }

    /// A cache is searched only if a pattern names it: `.env` does not mean those of other people's packages.
    fn may_match_inside(&self, folder: &RawPath, is_cache: bool) -> bool {
        self.patterns.iter().any(|pattern| {
            let above = pattern.trim_end_matches('/').rsplit_once('/').map(|(above, _)| above);
            let names_it = above.is_some_and(|above| above.split('/').any(|part| part.as_bytes() == folder.name()));
            names_it || !is_cache && above.is_none_or(|above| above.contains(['*', '?', '[', '\\']))
        })
    }
}

/// Ignored paths that `.worktreeinclude` matches, and instruction files that are not tracked.
pub fn local_files(scanner: &Scanner, source: &Worktree, target: &Worktree) -> Result<Vec<RawPath>> {
    let include = Include::read(source.path())?;
    let inside = |folder: &RawPath| {
        let names = children(&source.path().join(folder)).into_iter().map(RawPath::from);
        names.map(|path| folder.child(path.name())).collect::<Vec<_>>()
    };
    let mut pending: Vec<RawPath> = scanner.suspects(source)?.into_iter().collect();
    let mut selected = Vec::new();
    while !pending.is_empty() {
        let mut matched = Vec::new();
        while let Some(path) = pending.pop() {
            let full = source.path().join(&path);
            let Ok(is_folder) = full.symlink_metadata().map(|found| found.is_dir()) else { continue };
            if path.name() == b".git" || is_folder && exists(&full.join(".git")) {
                continue;
            }
            let is_in_target = || exists(&target.path().join(&path));
            if !is_folder && is_instruction_file(&path) {
                selected.extend((!is_in_target()).then(|| path.clone()));
            } else if include.matcher.matched_path_or_any_parents(&path, is_folder).is_ignore() && !is_in_target() {
                matched.push(path);
            } else if is_folder
                && (is_in_target() || path.name() == b".claude" || include.may_match_inside(&path, is_cache(&full)))
            {
                pending.extend(inside(&path));
            }
        }
        let ignored = source.ignored_among(&matched)?;
        // A folder that is not ignored may still hold files that are.
        let others = matched.iter().filter(|path| !ignored.contains(path) && !source.path().join(path).is_symlink());
        pending.extend(others.flat_map(inside));
        selected.extend(ignored);
    }
    if !selected.is_empty() {
        let index = source.index()?;
        selected.retain(|path| index.get(path).is_none());
    }
    selected.sort();
    Ok(selected)
}
