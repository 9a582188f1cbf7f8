//! One contender's own clone, and the things that the benchmark does to it as a user would.

use std::fs::{self, OpenOptions};
use std::io::Write;
use std::path::{Path, PathBuf};

use crate::Result;
use crate::inputs::{self, Input};
use crate::process::{Run, command, git, git_command};

/// Where the peers merge to. Like our own integration branch, it is checked out nowhere.
pub const INTEGRATION: &str = "integration";

#[derive(Clone)]
pub struct World {
    pub repo: PathBuf,
    /// All that the contender makes outside the repository.
    pub home: PathBuf,
}

impl World {
    pub fn clone_into(folder: &Path, input: &Input) -> Result<Self> {
        let world = Self { repo: folder.join("repo"), home: folder.join("home") };
        fs::create_dir_all(&world.home)?;
        git_command(folder, &["-c", "checkout.workers=0", "clone", "-q"]).arg(&input.repo).arg("repo").run()?;
        world.git(&["remote", "remove", "origin"])?;
        world.configure(&[("user.name", "Bench"), ("user.email", "bench@example.com"), ("gc.auto", "0")])?;
        Ok(world)
    }

    pub fn git(&self, args: &[&str]) -> Result<String> {
        git(&self.repo, args)
    }

    pub fn configure(&self, settings: &[(&str, &str)]) -> Result {
        settings.iter().try_for_each(|(key, value)| self.git(&["config", key, value]).map(drop))
    }

    /// Back to a clone with one branch and no other worktree.
    pub fn reset(&self) -> Result {
        fs::remove_dir_all(&self.home)?;
        fs::create_dir(&self.home)?;
        self.git(&["worktree", "prune"])?;
        let branches = self.git(&["branch", "--format=%(refname:short)"])?;
        let others: Vec<&str> = branches.lines().filter(|branch| *branch != "main").collect();
        if !others.is_empty() {
            self.git(&[&["branch", "-qD"], &others[..]].concat())?;
        }
        Ok(())
    }

    /// Puts another task's change to `file` on `branch`, so that the next merge has two sides.
    pub fn land_rival_change(&self, branch: &str, file: &str) -> Result {
        let (text, index) = (self.home.join("rival.txt"), self.home.join("rival.index"));
        let git = |args: &[&str]| git_command(&self.repo, args).env("GIT_INDEX_FILE", &index).run();
        fs::write(&text, git(&["cat-file", "blob", &format!("{branch}:{file}")])? + "\n// A rival's line.\n")?;
        let blob = git(&["hash-object", "-w", &text.to_string_lossy()])?;
        git(&["read-tree", branch])?;
        git(&["update-index", "--cacheinfo", "100644", &blob, file])?;
        let commit = git(&["commit-tree", &git(&["write-tree"])?, "-p", branch, "-m", "Rival work"])?;
        git(&["update-ref", &format!("refs/heads/{branch}"), &commit]).map(drop)
    }

    /// Gives the main checkout an ignored `node_modules` that `.worktreeinclude` names.
    pub fn install_packages(&self) -> Result {
        command("cp", &self.repo).arg("-al").arg(inputs::node_modules()?).arg("node_modules").run()?;
        Ok(fs::write(self.repo.join(".worktreeinclude"), "node_modules/\n")?)
    }
}

/// Adds a line to each file, creating those that are new.
pub fn edit(checkout: &Path, files: &[String]) -> Result {
    for file in files {
        OpenOptions::new().append(true).create(true).open(checkout.join(file))?.write_all(b"// A task's line.\n")?;
    }
    Ok(())
}

/// `files` and one new file beside the first: what a task typically changes.
pub fn with_new_file(files: &[String]) -> Vec<String> {
    files.iter().cloned().chain(files.first().map(|first| format!("{first}.notes.md"))).collect()
}
