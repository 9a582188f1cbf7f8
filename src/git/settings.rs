//! A repository's configuration as git reports it, kept until a file behind it changes.

use bstr::ByteSlice;
use std::collections::{BTreeMap, HashMap};
use std::env;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, LazyLock, Mutex};

use super::Git;
use crate::api::{RawPath, digest};
use crate::bail;
use crate::config::expand_tilde;
use crate::error::Result;
use crate::sys::fs::{Stamp, parent};
use crate::sys::{locked, platform};

pub(super) struct Setting {
    pub value: String,
    /// From the repository's own files, which a sandboxed agent can edit.
    pub is_local: bool,
}

pub struct Settings {
    /// Differs whenever the configuration, or an ignore or attribute file outside the tree, may.
    pub generation: u64,
    pub(super) values: BTreeMap<String, Setting>,
    git_dir: PathBuf,
    attribute_files: Vec<PathBuf>,
    sources: Vec<(PathBuf, Option<Stamp>)>,
}

static CACHE: LazyLock<Mutex<HashMap<PathBuf, Arc<Settings>>>> = LazyLock::new(Mutex::default);
static GENERATION: AtomicU64 = AtomicU64::new(0);
const CACHE_LIMIT: usize = 512;

impl Settings {
    pub(super) fn load(git: &Git, git_dir: &Path, common: &Path) -> Result<Arc<Self>> {
        let cached = locked(&CACHE).get(git_dir).cloned();
        if let Some(settings) = cached.filter(|settings| settings.is_current()) {
            return Ok(settings);
        }
        if !common.join("HEAD").exists() {
            bail!(NotARepository, "The repository at {} is gone. Bring it back and try again.", RawPath::from(common));
        }
        let read_at = platform::file_clock();
        let listing = git.bare_command().env("GIT_DIR", git_dir);
        let listing = listing.args(["config", "--list", "--show-scope", "--show-origin", "-z"]).bytes()?;
        let settings = Arc::new(Self::parse(&listing, git_dir, common));
        // A file changed since then may be newer than what git read.
        if settings.sources.iter().filter_map(|(_, stamp)| *stamp).all(|stamp| stamp.changed_at() < read_at) {
            let mut cache = locked(&CACHE);
            if cache.len() >= CACHE_LIMIT {
                cache.clear();
            }
            cache.insert(git_dir.into(), settings.clone());
        }
        Ok(settings)
    }

    pub(super) fn reload(&self, git: &Git, common: &Path) -> Result<Arc<Self>> {
        Self::load(git, &self.git_dir, common)
    }

    fn is_current(&self) -> bool {
        self.sources.iter().all(|(path, stamp)| Stamp::of(path) == *stamp)
    }

    fn parse(listing: &[u8], git_dir: &Path, common: &Path) -> Self {
        let xdg = env::var_os("XDG_CONFIG_HOME").map_or_else(|| expand_tilde("~/.config".as_ref()), PathBuf::from);
        let mut files = vec![expand_tilde("~/.gitconfig".as_ref()), xdg.join("git/config"), "/etc/gitconfig".into()];
        files.extend(["GIT_CONFIG_GLOBAL", "GIT_CONFIG_SYSTEM"].iter().filter_map(env::var_os).map(PathBuf::from));
        files.extend([common.join("config"), git_dir.join("config.worktree"), common.join("info/exclude")]);
        let mut values = BTreeMap::new();
        let fields: Vec<&[u8]> = listing.split(|byte| *byte == 0).collect();
        for [scope, origin, entry] in fields.as_chunks::<3>().0 {
            let entry = entry.to_str_lossy();
            let (key, value) = entry.split_once('\n').unwrap_or((&entry, "true"));
            if let Some(file) = origin.strip_prefix(b"file:").map(RawPath::from) {
                if key.starts_with("include") && key.ends_with(".path") {
                    files.push(parent(&file).join(expand_tilde(value.as_ref())));
                }
                files.push(file.to_path_buf());
            }
            if key.starts_with("includeif.onbranch:") {
                files.push(git_dir.join("HEAD"));
            }
            let is_local = matches!(*scope, b"local" | b"worktree");
            values.insert(key.to_owned(), Setting { value: value.to_owned(), is_local });
        }
        let file =
            |key: &str, default| values.get(key).map_or(xdg.join(default), |set| expand_tilde(set.value.as_ref()));
        let attribute_files = vec![common.join("info/attributes"), file("core.attributesfile", "git/attributes")];
        files.push(file("core.excludesfile", "git/ignore"));
        files.extend(attribute_files.clone());
        files.sort();
        files.dedup();
        let sources = files.into_iter().map(|path| (Stamp::of(&path), path)).map(|(stamp, path)| (path, stamp));
        let generation = GENERATION.fetch_add(1, Ordering::Relaxed);
        Self { generation, values, git_dir: git_dir.into(), attribute_files, sources: sources.collect() }
    }

    /// `key` as git lists it: its section and name in lower case.
    pub fn get(&self, key: &str) -> Option<&str> {
        self.values.get(key).map(|setting| setting.value.as_str())
    }

    pub(super) fn is_on(&self, key: &str) -> bool {
        let off = ["false", "no", "off", "0", ""];
        self.get(key).is_some_and(|value| !off.iter().any(|off| value.eq_ignore_ascii_case(off)))
    }

    /// Every `<section>.<name>.<variable>`, as (name, variable, setting).
    pub(super) fn named<'a>(&'a self, section: &'a str) -> impl Iterator<Item = (&'a str, &'a str, &'a Setting)> {
        self.values.iter().filter_map(move |(key, setting)| {
            let (name, variable) = key.strip_prefix(section)?.strip_prefix('.')?.rsplit_once('.')?;
            Some((name, variable, setting))
        })
    }

    pub(super) fn is_shared(&self) -> bool {
        self.is_on("core.sharedrepository") && self.get("core.sharedrepository") != Some("umask")
    }

    pub(super) fn has_ref_files(&self) -> bool {
        self.get("extensions.refstorage").is_none_or(|storage| storage == "files")
    }

    pub(super) fn varies_by_worktree(&self) -> bool {
        self.is_on("extensions.worktreeconfig") || self.named("includeif").next().is_some()
    }

    pub(super) fn is_sha256(&self) -> bool {
        self.get("extensions.objectformat") == Some("sha256")
    }

    /// Differs when a checkout of the same commit might.
    pub fn checkout_fingerprint(&self) -> String {
        let matters = |key: &str| ["core.", "filter.", "lfs.", "index.", "attr."].iter().any(|at| key.starts_with(at));
        let settings = self.values.iter().filter(|(key, _)| matters(key)).map(|(key, set)| (key, &set.value));
        let attributes = self.attribute_files.iter().map(|file| std::fs::read(file).ok());
        digest(format!("{:?}{:?}", settings.collect::<Vec<_>>(), attributes.collect::<Vec<_>>()))
    }
}
