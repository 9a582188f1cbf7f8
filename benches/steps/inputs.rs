//! What the benchmark needs before it starts: repositories and other people's programs, kept under `target/`.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use crate::process::{Run, git, git_command, project, records};
use crate::{Result, generate};

pub const WORKTRUNK_VERSION: &str = "0.67.0";
pub const PACKAGE_FILES: usize = 50_000;

pub enum Source {
    Generated { files: usize, commits: usize },
    Named(PathBuf),
}

/// A bare repository whose branch `main` every contender clones.
pub struct Input {
    pub repo: PathBuf,
    pub files: usize,
    /// Plain text files, in an order that scatters neighbours over the tree.
    editable: Vec<String>,
}

impl Input {
    pub fn open(source: &Source, scratch: &Path) -> Result<Self> {
        let repo = match source {
            Source::Generated { files, commits } => cached(&format!("{files}-files-{commits}-commits"), |repo| {
                git_command(scratch, &["init", "-q", "--bare", "--initial-branch=main"]).arg(repo).run()?;
                generate::repository(repo, *files, *commits)
            })?,
            Source::Named(original) => {
                // Without --no-hardlinks the copy would share the original's files.
                let (repo, clone) =
                    (scratch.join("named.git"), ["clone", "-q", "--bare", "--no-hardlinks", "--no-tags"]);
                git_command(scratch, &clone).arg("--single-branch").arg(original).arg(&repo).run()?;
                git(&repo, &["update-ref", "refs/heads/main", "HEAD"])?;
                git(&repo, &["symbolic-ref", "HEAD", "refs/heads/main"])?;
                repo
            }
        };
        let files = records(&git(&repo, &["ls-tree", "-rz", "--format=%(objectmode) %(path)", "main"])?);
        let is_text = |path: &&str| SOURCE_ENDINGS.iter().any(|ending| path.ends_with(ending));
        let plain = files.iter().filter_map(|file| file.strip_prefix("100644 ")).filter(|path| !path.starts_with('"'));
        let mut editable: Vec<String> = plain.filter(is_text).map(String::from).collect();
        fastrand::Rng::with_seed(1).shuffle(&mut editable);
        Ok(Self { repo, files: files.len(), editable })
    }

    pub fn files_to_edit(&self, first: usize, count: usize) -> Result<&[String]> {
        let (needed, found) = (first + count, self.editable.len());
        let too_few = || format!("this needs {needed} source files to edit and has {found}; lower ROUNDS or TASKS");
        Ok(self.editable.get(first..needed).ok_or_else(too_few)?)
    }
}

const SOURCE_ENDINGS: [&str; 14] =
    [".ts", ".tsx", ".js", ".json", ".md", ".txt", ".rs", ".py", ".go", ".java", ".rb", ".c", ".cpp", ".h"];

/// The generator's own text is part of the name, so a change to it makes new inputs.
fn cached(name: &str, make: impl FnOnce(&Path) -> Result) -> Result<PathBuf> {
    let generator = sha1_smol::Sha1::from(include_str!("generate.rs")).digest().to_string();
    let path = project("target/bench/inputs").join(format!("{name}-{}", &generator[..8]));
    if !path.exists() {
        eprintln!("generating {name}");
        let unfinished = project("target/bench/scratch").join(name);
        make(&unfinished)?;
        fs::create_dir_all(project("target/bench/inputs"))?;
        fs::rename(unfinished, &path)?;
    }
    Ok(path)
}

pub fn node_modules() -> Result<PathBuf> {
    cached(&format!("{PACKAGE_FILES}-package-files"), |folder| generate::packages(folder, PACKAGE_FILES))
}

pub fn worktrunk() -> Result<PathBuf> {
    let mut install = Command::new(env!("CARGO"));
    install.args(["install", "worktrunk", "--version", WORKTRUNK_VERSION, "--locked", "--root", "target/peers"]);
    installed("target/peers/bin/wt", install.args(["--no-default-features", "--features", "cli"]))
}

/// The pinned Node, as the plugin needs a newer one than many machines have.
pub fn node() -> Result<PathBuf> {
    let mut install = Command::new("make");
    installed("target/hosts/toolchain/node_modules/.bin/node", install.arg("target/hosts/toolchain/.installed"))
}

fn installed(program: &str, install: &mut Command) -> Result<PathBuf> {
    if !project(program).exists() {
        eprintln!("installing {program}");
        install.current_dir(project("")).run()?;
    }
    Ok(project(program))
}
