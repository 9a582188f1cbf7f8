//! New paths that an automatic commit should not take without being told to.

use bstr::ByteSlice;
use serde::Serialize;
use std::collections::BTreeMap;
use std::io::Read;
use std::path::Path;

use crate::api::RawPath;
use crate::api::text::some_of;
use crate::error;
use crate::error::Result;
use crate::git::{FileStatus, Worktree};
use crate::sys::fs::{parent, resolve};
use crate::sys::parallel_map;

const SIZE_LIMIT: u64 = 50 << 20;
const KEY_NAMES: [&str; 4] = ["id_rsa", "id_dsa", "id_ecdsa", "id_ed25519"];
const ENV_TEMPLATES: [&str; 6] = [".example", ".sample", ".template", ".dist", ".defaults", ".schema"];

pub type Objections = BTreeMap<RawPath, &'static str>;

/// Only new paths are judged.
pub fn objections<'a>(worktree: &Worktree, changes: impl Iterator<Item = &'a FileStatus>) -> Result<Objections> {
    let new: Vec<_> = changes.filter(|change| change.is_new()).collect();
    let found = parallel_map(&new, 200, |change| objection(worktree, change));
    found.into_iter().filter_map(Result::transpose).collect()
}

pub fn refuse(objections: Objections, advice: &str) -> Result<()> {
    #[derive(Serialize)]
    struct Refused {
        path: RawPath,
        reason: &'static str,
    }
    if objections.is_empty() {
        return Ok(());
    }
    let list = some_of(objections.iter().map(|(path, reason)| format!("{path} ({reason})")));
    let refused: Vec<_> = objections.into_iter().map(|(path, reason)| Refused { path, reason }).collect();
    Err(error!(CollectRefused, "Nothing was committed, because of: {list}. {advice}").with("refused", refused))
}

fn objection(worktree: &Worktree, change: &FileStatus) -> Result<Option<(RawPath, &'static str)>> {
    let path = &change.path;
    let file = worktree.path().join(path);
    let Ok(found) = file.symlink_metadata() else { return Ok(None) };
    if let Some(packages) = path.folders().chain([path.clone()]).find(|part| part.name() == b"node_modules") {
        return Ok(Some((packages, "installed packages that are not ignored")));
    }
    let reason = if found.is_dir() {
        let is_declared = !change.is_untracked() && worktree.submodule_name(path)?.is_some();
        (!is_declared).then_some("a nested git repository, whose files would not be committed")
    } else if found.is_symlink() {
        let target = file.read_link().map(|target| resolve(&parent(&file).join(target)));
        target.is_ok_and(|target| !target.starts_with(worktree.path())).then_some("a link to outside the worktree")
    } else if is_env_file(path.name()) {
        Some("an environment file, which may hold secrets")
    } else if found.is_file() && (KEY_NAMES.iter().any(|name| name.as_bytes() == path.name()) || has_private_key(&file))
    {
        Some("a private key")
    } else {
        (found.len() > SIZE_LIMIT && worktree.size_after_filters(path, found.len())? > SIZE_LIMIT)
            .then_some("over 50 MiB")
    };
    Ok(reason.map(|reason| (path.clone(), reason)))
}

fn is_env_file(name: &[u8]) -> bool {
    (name == b".env" || name.starts_with(b".env.")) && !ENV_TEMPLATES.iter().any(|suffix| name.ends_with_str(suffix))
}

/// A header that opens the file or has key material after it. Code that only mentions one is fine.
fn has_private_key(file: &Path) -> bool {
    let mut start = Vec::with_capacity(16 * 1024);
    let _ = std::fs::File::open(file).and_then(|file| file.take(16 * 1024).read_to_end(&mut start));
    let start = start.trim_start_with(|c| c == '\u{feff}' || c.is_whitespace());
    let is_key_header = |at: usize| {
        let Some((label, rest)) = start[at + "-----BEGIN ".len()..].split_once_str("-----") else { return false };
        let body = rest.trim_start_with(|c| c.is_whitespace() || matches!(c, '\\' | 'n' | 'r'));
        let encoded = body.iter().take_while(|byte| byte.is_ascii_alphanumeric() || b"+/".contains(byte)).count();
        label.contains_str("PRIVATE KEY") && (at == 0 || encoded >= 40 || body.starts_with(b"Proc-Type:"))
    };
    start.starts_with(b"PuTTY-User-Key-File-") || start.find_iter("-----BEGIN ").any(is_key_header)
}
