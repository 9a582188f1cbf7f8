//! Copies trees on all cores: by reflink where the file system can, and never by hard link.

use std::fs::{self, File, OpenOptions};
use std::io;
use std::os::unix::fs::{DirBuilderExt, MetadataExt, OpenOptionsExt, symlink};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};

use crate::api::RawPath;
use crate::error::{IoContext, Result};
use crate::sys::{Cancel, parallel_map};

pub struct Copier<'a> {
    from: &'a Path,
    to: &'a Path,
    cancel: &'a Cancel,
    /// Asking for each file would cost more than copying it.
    may_reflink: AtomicBool,
}

impl<'a> Copier<'a> {
    pub fn new(from: &'a Path, to: &'a Path, cancel: &'a Cancel) -> Self {
        Self { from, to, cancel, may_reflink: AtomicBool::new(true) }
    }

    /// Copies `path` of one tree to the same path of the other, where its parent exists and it does not.
    pub fn copy(&self, path: &RawPath) -> Result<()> {
        let source = self.from.join(path);
        let kind = source.symlink_metadata().during("read", &source)?.file_type();
        let mut folders = Vec::from_iter(self.copy_entry(path.to_path_buf(), kind)?);
        // A folder at a time for each thread, as writers in one folder wait for each other.
        while !folders.is_empty() {
            let below = parallel_map(&folders, 2, |folder| self.copy_children(folder));
            folders = below.into_iter().collect::<Result<Vec<_>>>()?.concat();
        }
        Ok(())
    }

    fn copy_children(&self, folder: &Path) -> Result<Vec<PathBuf>> {
        self.cancel.check()?;
        let source = self.from.join(folder);
        let mut below = Vec::new();
        for entry in fs::read_dir(&source).during("read", &source)? {
            let (kind, name) =
                entry.and_then(|entry| Ok((entry.file_type()?, entry.file_name()))).during("read", &source)?;
            below.extend(self.copy_entry(folder.join(name), kind)?);
        }
        Ok(below)
    }

    /// Returns `path` if it is a folder, whose children are then still to copy. Sockets and the like are left.
    fn copy_entry(&self, path: PathBuf, kind: fs::FileType) -> Result<Option<PathBuf>> {
        let (source, target) = (self.from.join(&path), self.to.join(&path));
        let copied = if kind.is_dir() {
            source.metadata().and_then(|folder| fs::DirBuilder::new().mode(folder.mode() | 0o700).create(&target))
        } else if kind.is_symlink() {
            // A link into the source would let the copy's user write there.
            let redirect =
                |link: PathBuf| link.strip_prefix(self.from).map_or(link.clone(), |inner| self.to.join(inner));
            source.read_link().and_then(|link| symlink(redirect(link), &target))
        } else if kind.is_file() {
            self.copy_file(&source, &target)
        } else {
            Ok(())
        };
        copied.during("copy", &source)?;
        Ok(kind.is_dir().then_some(path))
    }

    fn copy_file(&self, source: &Path, target: &Path) -> io::Result<()> {
        let mut reader = File::open(source)?;
        let metadata = reader.metadata()?;
        if self.may_reflink.load(Ordering::Relaxed) {
            match reflink_copy::reflink(source, target) {
                Ok(()) => return File::open(target)?.set_modified(metadata.modified()?),
                Err(_) => self.may_reflink.store(false, Ordering::Relaxed),
            }
        }
        let mut writer = OpenOptions::new().write(true).create_new(true).mode(metadata.mode() & 0o777).open(target)?;
        io::copy(&mut io::Read::take(&mut reader, metadata.len()), &mut writer)?;
        writer.set_modified(metadata.modified()?)
    }
}
