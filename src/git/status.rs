//! What has changed in a checkout, and staging it.

use std::collections::BTreeSet;
use std::os::unix::fs::PermissionsExt;

use super::{IndexEntry, Limit, Worktree, nul_separated, quoted_line, records};
use crate::api::{Change, Oid, RawPath};
use crate::error::Result;

#[derive(Clone, Debug, PartialEq)]
pub struct FileStatus {
    pub path: RawPath,
    /// The two letters of `git status --short`.
    pub code: [u8; 2],
}

impl FileStatus {
    pub fn is_untracked(&self) -> bool {
        self.code == *b"??"
    }

    pub fn is_unmerged(&self) -> bool {
        self.code.contains(&b'U') || matches!(&self.code, b"AA" | b"DD")
    }

    /// Not in HEAD, and not part of a conflict.
    pub fn is_new(&self) -> bool {
        self.is_untracked() || self.code.contains(&b'A') && !self.is_unmerged()
    }

    pub fn is_staged(&self) -> bool {
        !matches!(self.code[0], b' ' | b'?')
    }

    pub fn needs_staging(&self) -> bool {
        self.code[1] != b' '
    }

    pub fn to_change(&self) -> Change {
        Change { path: self.path.clone(), status: String::from_utf8_lossy(&self.code).into_owned() }
    }
}

#[derive(Clone, Debug, Default)]
pub struct GitStatus {
    /// A nested repository is one untracked entry.
    pub changes: Vec<FileStatus>,
    /// A folder that is ignored as a whole is one entry.
    pub ignored: Vec<RawPath>,
}

impl Worktree<'_> {
    /// For the whole checkout, or only at and under `paths`. It does not look inside submodules.
    pub fn status(&self, paths: Option<&BTreeSet<RawPath>>) -> Result<GitStatus> {
        let mut status = GitStatus::default();
        let mut command = self.command()?.limit(Limit::Merge);
        match paths {
            Some(paths) if paths.is_empty() => return Ok(status),
            // Threads cost more than they save on a few files.
            Some(_) => command = command.config("core.preloadIndex=false").config("index.threads=1"),
            None => {}
        }
        let command = command.args(["status", "--porcelain=v1", "-z", "--untracked-files=all", "--ignored=matching"]);
        let command =
            command.args(["--no-renames", "--ignore-submodules=dirty", "--"]).args(paths.into_iter().flatten());
        for record in records(&command.bytes()?) {
            let [staged, unstaged, _, path @ ..] = record else { continue };
            let path = RawPath::from(path.strip_suffix(b"/").unwrap_or(path));
            match staged {
                b'!' => status.ignored.push(path),
                _ => status.changes.push(FileStatus { path, code: [*staged, *unstaged] }),
            }
        }
        Ok(status)
    }

    /// The paths in which the index differs from `commit`.
    pub fn staged_since(&self, commit: &Oid) -> Result<Vec<RawPath>> {
        let command = self.command()?.args(["diff-index", "--cached", "-z", "--name-only", "--no-renames"]);
        let listing = command.args(["--ignore-submodules=none", commit, "--"]).bytes()?;
        Ok(records(&listing).map(RawPath::from).collect())
    }

    /// Those of `entries` whose file has other content or another mode. It reads each file, whatever
    /// the index says. A missing file holds nothing, so it is not among them.
    pub fn differing<'a>(&self, entries: impl IntoIterator<Item = IndexEntry<'a>>) -> Result<Vec<RawPath>> {
        let (mut differing, mut to_hash) = (Vec::new(), Vec::new());
        for entry in entries {
            let path = RawPath::from(entry.path);
            let file = self.path().join(&path);
            let Ok(metadata) = file.symlink_metadata() else { continue };
            let is_same_link = |target: std::path::PathBuf| {
                self.repo.blob(&entry.oid()).map(|blob| blob == RawPath::from(target).bytes())
            };
            if metadata.is_file() && (metadata.permissions().mode() & 0o100 != 0) == entry.is_executable() {
                to_hash.push((path, entry.oid()));
            } else if !(entry.is_link() && file.read_link().map_or(Ok(false), is_same_link)?) {
                differing.push(path);
            }
        }
        let hashes = self.hash_files(to_hash.iter().map(|(path, _)| path), false)?;
        differing.extend(
            to_hash.into_iter().zip(hashes).filter(|((_, known), now)| known != now).map(|((path, _), _)| path),
        );
        Ok(differing)
    }

    /// The blob that each file would become, after filters.
    pub(super) fn hash_files<'a>(&self, paths: impl Iterator<Item = &'a RawPath>, write: bool) -> Result<Vec<Oid>> {
        let lines: Vec<u8> = paths.flat_map(quoted_line).collect();
        if lines.is_empty() {
            return Ok(Vec::new());
        }
        let command = self.command()?.args(["hash-object", "--stdin-paths"]).args(write.then_some("-w"));
        Ok(command.input(lines).limit(Limit::Merge).line()?.lines().map(|line| Oid(line.to_owned())).collect())
    }

    /// Makes the index match the files for `changes`.
    pub fn stage<'a>(&self, changes: impl IntoIterator<Item = &'a FileStatus>) -> Result<()> {
        let paths: BTreeSet<&RawPath> =
            changes.into_iter().filter(|change| change.needs_staging()).map(|change| &change.path).collect();
        // Where a folder became a file or a link, --replace drops what was in it. git refuses to look beyond the link.
        let was_replaced = |folder: RawPath| {
            paths.contains(&folder) && self.path().join(folder).symlink_metadata().is_ok_and(|found| !found.is_dir())
        };
        let paths: Vec<&RawPath> = paths.iter().copied().filter(|path| !path.folders().any(was_replaced)).collect();
        if paths.is_empty() {
            return Ok(());
        }
        let mut command = self.command()?.limit(Limit::Merge);
        if paths.len() > 8 {
            command = command.config("core.fsyncMethod=batch");
        }
        if paths.len() > 500 {
            // git then streams the files that need no conversion into one pack, which is synced once.
            command = command.config("core.bigFileThreshold=1");
        }
        command
            .args(["update-index", "--add", "--remove", "--replace", "-z", "--stdin"])
            .input(nul_separated(paths))
            .run()
    }

    /// Makes the index match `commit` for `paths`. The files stay.
    pub fn unstage<'a>(&self, commit: &Oid, paths: impl IntoIterator<Item = &'a RawPath>) -> Result<()> {
        let command = self.command()?.args(["reset", "--quiet", "--no-refresh", commit]);
        command.args(["--pathspec-from-file=-", "--pathspec-file-nul"]).input(nul_separated(paths)).run()
    }

    /// Those of `paths` that git ignores.
    pub fn ignored_among(&self, paths: &[RawPath]) -> Result<BTreeSet<RawPath>> {
        if paths.is_empty() {
            return Ok(BTreeSet::new());
        }
        // check-ignore rejects literal pathspecs. "./" keeps a leading colon from being magic.
        let dotted: Vec<RawPath> = paths.iter().map(|path| RawPath::from(&b"."[..]).child(path.bytes())).collect();
        let command =
            self.command()?.env("GIT_LITERAL_PATHSPECS", "0").args(["check-ignore", "--no-index", "-z", "--stdin"]);
        let listing = command.input(nul_separated(&dotted)).verdict(&[0, 1])?.stdout;
        Ok(records(&listing).map(|path| path.strip_prefix(b"./").unwrap_or(path).into()).collect())
    }

    /// Records the files' present times, and fails if any content differs.
    pub fn refresh_index(&self) -> Result<()> {
        self.command()?.args(["update-index", "--refresh"]).limit(Limit::Checkout).run()
    }
}
