//! What programs that git starts may do. An agent can edit the repository's own configuration, so
//! a program named there runs inside the caller's sandbox.

use serde::{Deserialize, Serialize};
use std::ffi::OsString;
use std::fs::Permissions;
use std::io::Write;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use super::settings::Setting;
use super::{Repo, Settings};
use crate::api::text::shell_word;
use crate::api::{Sandbox, digest};
use crate::config::expand_tilde;
use crate::error::{IoContext, Result};
use crate::sys::fs::create_private_dir;

/// What a caller may have run. A job keeps them, whichever process runs it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Rights {
    pub run_hooks: bool,
    pub sandbox: Option<Sandbox>,
    pub secret_env: Vec<String>,
}

impl Rights {
    /// For work that no caller asked for.
    pub fn none() -> Self {
        Self { sandbox: Some(Sandbox { argv: vec!["false".into()], root: String::new() }), ..Self::default() }
    }

    /// The words that confine a command to `root`.
    pub fn wrapper(&self, root: &Path) -> Vec<String> {
        let Some(sandbox) = &self.sandbox else { return Vec::new() };
        let root = root.to_string_lossy();
        // macOS has the root inside a quoted string of its profile.
        let in_quotes = root.replace('\\', "\\\\").replace('"', "\\\"");
        let rooted = |word: &String| match &sandbox.root {
            placeholder if placeholder.is_empty() => word.clone(),
            placeholder if placeholder == word => root.to_string(),
            placeholder => word.replace(placeholder, &in_quotes),
        };
        sandbox.argv.iter().map(rooted).collect()
    }

    /// The variables of this process that code written by agents must not see.
    pub fn secrets(&self) -> impl Iterator<Item = OsString> {
        std::env::vars_os().map(|(name, _)| name).filter(|name| {
            let upper = name.to_string_lossy().to_uppercase();
            // These name settings of git, and it fails if their count is wrong.
            !upper.starts_with("GIT_CONFIG_KEY_")
                && (["DEEPSEEK_", "DSH_"].iter().any(|prefix| upper.starts_with(prefix))
                    || ["KEY", "TOKEN", "SECRET", "PASSWORD"].iter().any(|word| upper.contains(word))
                    || self.secret_env.iter().any(|secret| name == secret.as_str()))
        })
    }

    fn shell_prefix(&self, root: &Path) -> String {
        let unset = self.secrets().flat_map(|name| ["-u".to_owned(), name.to_string_lossy().into_owned()]);
        let words = ["env".to_owned()].into_iter().chain(unset).chain(self.wrapper(root));
        words.map(|word| shell_word(&word)).collect::<Vec<_>>().join(" ")
    }
}

/// As `git lfs install` writes them. LFS keeps its objects in the git directory, out of the sandbox's reach.
const LFS_COMMANDS: [&str; 5] = [
    "git-lfs clean -- %f",
    "git-lfs smudge -- %f",
    "git-lfs smudge --skip -- %f",
    "git-lfs filter-process",
    "git-lfs filter-process --skip",
];

impl Repo {
    /// The settings that every command gets on top of the repository's own.
    pub(super) fn overrides(&self, settings: &Settings, writable: &Path) -> Result<Vec<(String, OsString)>> {
        let mut overrides = self.hook_overrides(settings);
        let mut set = |key: String, value: &str| overrides.push((key, value.into()));
        for (key, value) in required_filters(settings) {
            set(key, value);
        }
        for key in settings.values.keys() {
            if key.ends_with(".mergeoptions") || key.ends_with(".standalonetransferagent") {
                set(key.clone(), "");
            }
        }
        if self.git.rights.sandbox.is_some() || self.is_nested {
            let lfs_runs_more = settings.named("lfs").any(|(name, _, setting)| {
                setting.is_local && (name.starts_with("extension.") || name.starts_with("customtransfer."))
            });
            let is_suspect = |setting: &Setting| match LFS_COMMANDS.contains(&setting.value.as_str()) {
                true => lfs_runs_more,
                false => setting.is_local && !setting.value.is_empty(),
            };
            for (key, setting) in settings.values.iter().filter(|(_, setting)| is_suspect(setting)) {
                if self.is_nested && key.starts_with("filter.") {
                    // Unfiltered, a file can only look changed, which is the safe mistake.
                    let filter = key.rsplit_once('.').unwrap_or_default().0;
                    ["clean", "smudge", "process"].iter().for_each(|way| set(format!("{filter}.{way}"), ""));
                    set(format!("{filter}.required"), "false");
                } else if let Some(confined) = self.confined(key, &setting.value, writable)? {
                    set(key.clone(), &confined);
                }
            }
        }
        Ok(overrides)
    }

    fn hook_overrides(&self, settings: &Settings) -> Vec<(String, OsString)> {
        if self.git.rights.run_hooks {
            // husky's folder is ignored, so a new worktree lacks it.
            let path = settings.get("core.hookspath").map(|path| self.at.root.join(expand_tilde(path.as_ref())));
            return path.map(|path| ("core.hooksPath".into(), path.into())).into_iter().collect();
        }
        // Newer gits also run hooks that the configuration names.
        let named = settings.named("hook").map(|(name, ..)| (format!("hook.{name}.enabled"), "false".into()));
        named.chain([("core.hooksPath".into(), "/dev/null".into())]).collect()
    }

    /// `command` inside the sandbox, if `key` names a program, in the form in which git runs that key.
    fn confined(&self, key: &str, command: &str, writable: &Path) -> Result<Option<String>> {
        let prefix = || self.git.rights.shell_prefix(writable);
        let ends = key.split('.').next().zip(key.rsplit('.').next());
        Ok(Some(match ends.unwrap_or_default() {
            ("filter", "clean" | "smudge") | ("merge", "driver") => with_placeholders(&prefix(), command),
            ("filter", "process") => format!("{} sh -c {}", prefix(), shell_word(command)),
            ("gpg", "defaultkeycommand") => format!("{} {command}", prefix()),
            ("gpg", "program") => {
                let program = expand_tilde(command.as_ref());
                self.script(&format!("exec {} {} \"$@\"", prefix(), shell_word(&program.to_string_lossy())))?
            }
            _ => return Ok(None),
        }))
    }

    /// git runs a signer with no shell and no arguments of ours, so its wrapper has to be a file.
    fn script(&self, body: &str) -> Result<String> {
        let path = self.git.scratch.join(format!("signer-{}", digest(body)));
        if !path.exists() {
            create_private_dir(&self.git.scratch)?;
            let write = || -> std::io::Result<()> {
                let mut file = tempfile::NamedTempFile::new_in(&self.git.scratch)?;
                file.write_all(format!("#!/bin/sh\n{body}\n").as_bytes())?;
                file.as_file().set_permissions(Permissions::from_mode(0o700))?;
                Ok(file.into_temp_path().persist(&path)?)
            };
            write().during("write", &path)?;
        }
        Ok(path.to_string_lossy().into_owned())
    }
}

/// git pastes quoted file names over these placeholders. Inside our own quotes they could break
/// out, so they go outside, as arguments.
fn with_placeholders(prefix: &str, command: &str) -> String {
    const QUOTED: [char; 5] = ['f', 'P', 'S', 'X', 'Y'];
    let mut script = String::new();
    let mut chars = command.chars();
    while let Some(c) = chars.next() {
        match (c, if c == '%' { chars.next() } else { None }) {
            ('\'', _) => script.push_str("'\\''"),
            ('%', Some(name @ ('O' | 'A' | 'B' | 'L' | '%'))) => script.extend(['%', name]),
            ('%', next) => match QUOTED.iter().position(|name| Some(*name) == next) {
                Some(at) => script.push_str(&format!("\"${}\"", at + 1)),
                None => {
                    script.push_str(&format!("%%{}", next.map(String::from).unwrap_or_default().replace('\'', "'\\''")))
                }
            },
            _ => script.push(c),
        }
    }
    let arguments = QUOTED.map(|name| format!("%{name}")).join(" ");
    format!("{} sh -c '{script}' sh {arguments}", prefix.replace('%', "%%"))
}

/// When a filter that is not `required` fails, git goes on with the unfiltered content.
fn required_filters(settings: &Settings) -> Vec<(String, &'static str)> {
    let mut overrides = Vec::new();
    for (name, variable, setting) in settings.named("filter") {
        let key = |variable| format!("filter.{name}.{variable}");
        let is_program = matches!(variable, "clean" | "smudge" | "process") && !setting.value.is_empty();
        if is_program && !settings.is_on(&key("required")) {
            overrides.push((key("required"), "true"));
            let missing =
                ["clean", "smudge"].map(key).into_iter().filter(|key| settings.get(key).is_none_or(str::is_empty));
            overrides.extend(missing.map(|key| (key, "cat")));
        }
    }
    overrides
}
