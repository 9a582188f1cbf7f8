//! Random changes to a checkout's files. Names come from a small pool, so that two sides often meet.

use std::fs::{self, Permissions};
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::{Path, PathBuf};

use fastrand::Rng;

use crate::snapshot::files_under;
use crate::support::Repo;

const FOLDERS: [&str; 5] = ["", "src", "src/deep", "lib", "two words"];
const NAMES: [&str; 6] = ["a", "b", "c.txt", "d.txt", "lib", "名*"];
const LINES: usize = 9;

/// The `fussy` driver refuses every merge and the `keep` driver takes our side; see [`repo_with_drivers`].
const ATTRIBUTES: [&str; 4] = ["* merge=union\n", "*.txt -merge\n", "* merge=fussy\n", "*.txt merge=keep\n"];

/// Gives `None` when the checkout has nothing to make this change to. The same dice give the same change.
pub type Edit = fn(&Repo, &mut Rng) -> Option<()>;

pub const EDITS: [(&str, Edit); 13] = [
    ("change a line", |repo, rng| change_line(&regular_file(repo, rng)?, rng)),
    ("change a line of every file", |repo, rng| {
        regular_files(repo).iter().filter_map(|file| change_line(file, rng)).reduce(|(), ()| ())
    }),
    ("add a file", add_file),
    ("delete a file", |repo, rng| fs::remove_file(any_file(repo, rng)?).ok()),
    ("rename a file", |repo, rng| fs::rename(any_file(repo, rng)?, free_path(repo, rng)?).ok()),
    ("rename a folder", |repo, rng| fs::rename(folder(repo, rng)?, free_path(repo, rng)?).ok()),
    ("delete a folder", |repo, rng| fs::remove_dir_all(folder(repo, rng)?).ok()),
    ("change a mode", |repo, rng| {
        let file = regular_file(repo, rng)?;
        fs::set_permissions(&file, Permissions::from_mode(file.metadata().unwrap().permissions().mode() ^ 0o111)).ok()
    }),
    ("turn a file into a link", |repo, rng| symlink(rng.choice(NAMES)?, emptied(any_file(repo, rng)?)).ok()),
    ("turn a file into a folder", |repo, rng| {
        repo.write(emptied(any_file(repo, rng)?).join(rng.choice(NAMES)?), text(rng));
        Some(())
    }),
    ("turn a folder into a file", |repo, rng| fs::write(emptied(folder(repo, rng)?), text(rng)).ok()),
    ("write binary content", |repo, rng| fs::write(regular_file(repo, rng)?, format!("\0{}", text(rng))).ok()),
    ("set merge attributes", |repo, rng| {
        let place = if rng.bool() { folder(repo, rng)? } else { repo.path.clone() };
        fs::write(place.join(".gitattributes"), rng.choice(ATTRIBUTES)?).ok()
    }),
];

pub fn repo_with_drivers() -> Repo {
    let repo = crate::support::World::new().repo("app");
    repo.sh("git config merge.fussy.driver false; git config merge.keep.driver true");
    repo
}

/// Commits a new random tree in place of the old one.
pub fn commit_random_tree(repo: &Repo, rng: &mut Rng) -> String {
    repo.git(&["rm", "-rq", "--ignore-unmatch", "."]);
    for _ in 0..rng.usize(6..12) {
        add_file(repo, rng);
    }
    repo.commit("A new tree")
}

pub fn add_file(repo: &Repo, rng: &mut Rng) -> Option<()> {
    fs::write(free_path(repo, rng)?, text(rng)).ok()
}

/// All lines are equally long, so changing one keeps the file's size.
fn line(rng: &mut Rng) -> String {
    format!("{:016x}\n", rng.u64(..))
}

fn text(rng: &mut Rng) -> String {
    (0..LINES).map(|_| line(rng)).collect()
}

fn change_line(file: &Path, rng: &mut Rng) -> Option<()> {
    let content = fs::read_to_string(file).unwrap();
    let old = content.split_inclusive('\n').nth(rng.usize(..LINES))?;
    fs::write(file, content.replacen(old, &line(rng), 1)).ok()
}

/// Files and links, apart from git's own dot files.
fn content_files(repo: &Repo) -> Vec<PathBuf> {
    let mut files = files_under(&repo.path);
    files.retain(|file| !file.file_name().unwrap().as_encoded_bytes().starts_with(b".git"));
    files
}

fn regular_files(repo: &Repo) -> Vec<PathBuf> {
    content_files(repo).into_iter().filter(|file| !file.is_symlink()).collect()
}

pub fn any_file(repo: &Repo, rng: &mut Rng) -> Option<PathBuf> {
    rng.choice(content_files(repo))
}

pub fn regular_file(repo: &Repo, rng: &mut Rng) -> Option<PathBuf> {
    rng.choice(regular_files(repo))
}

pub fn folder(repo: &Repo, rng: &mut Rng) -> Option<PathBuf> {
    let file = any_file(repo, rng)?;
    let folders: Vec<_> = file.ancestors().skip(1).take_while(|folder| *folder != repo.path).collect();
    rng.choice(folders).map(Path::to_owned)
}

/// An unused name in a real folder, which is made if need be.
pub fn free_path(repo: &Repo, rng: &mut Rng) -> Option<PathBuf> {
    let path = repo.join(rng.choice(FOLDERS)?).join(rng.choice(NAMES)?);
    let is_free = !repo.has(&path) && !path.ancestors().any(Path::is_symlink);
    (is_free && fs::create_dir_all(path.parent()?).is_ok()).then_some(path)
}

fn emptied(path: PathBuf) -> PathBuf {
    if path.symlink_metadata().unwrap().is_dir() { fs::remove_dir_all(&path) } else { fs::remove_file(&path) }.unwrap();
    path
}
