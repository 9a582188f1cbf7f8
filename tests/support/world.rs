//! A scratch folder with its own home and git configuration, so that tests see nothing of the machine's.

use std::ffi::OsStr;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::Arc;

use serde_json::Value;
use tempfile::TempDir;

use super::{Daemon, Launch, Repo};

const GIT_CONFIG: &str = "\
[user]
\tname = Test User
\temail = test@example.com
[init]
\tdefaultBranch = main
[maintenance]
\tauto = false
";

/// The folder lives until the last clone, repository and daemon of the world is dropped.
#[derive(Clone)]
pub struct World {
    _folder: Arc<TempDir>,
    pub root: PathBuf,
    pub home: PathBuf,
    pub dsh_home: PathBuf,
}

impl World {
    pub fn new() -> Self {
        let folder = TempDir::with_prefix("dsh-wt-test-").unwrap();
        let root = folder.path().canonicalize().unwrap();
        let (home, dsh_home) = (root.join("home"), root.join("dsh"));
        fs::create_dir(&home).unwrap();
        fs::write(home.join(".gitconfig"), GIT_CONFIG).unwrap();
        Self { _folder: Arc::new(folder), root, home, dsh_home }
    }

    /// A command that inherits only `PATH`, and the variable that coverage builds need.
    pub fn command(&self, program: impl AsRef<OsStr>) -> Command {
        let inherited = std::env::vars_os().filter(|(name, _)| name == "PATH" || name == "LLVM_PROFILE_FILE");
        let mut command = Command::new(program);
        command
            .env_clear()
            .envs(inherited)
            .env("HOME", &self.home)
            .env("DSH_HOME", &self.dsh_home)
            .env("GIT_CONFIG_NOSYSTEM", "1")
            .current_dir(&self.root)
            .stdin(Stdio::null());
        command
    }

    /// The checkout or plain folder at `path`, which is absolute or relative to the world's root.
    pub fn at(&self, path: impl AsRef<Path>) -> Repo {
        Repo::new(self.clone(), self.root.join(path))
    }

    /// A repository with no commit, made with the given `git init` options.
    pub fn empty_repo(&self, path: impl AsRef<Path>, init_options: &[&str]) -> Repo {
        let repo = self.at(path);
        fs::create_dir_all(&repo.path).unwrap();
        repo.git(&[&["init", "-q", "--template="], init_options].concat());
        repo
    }

    /// A repository on `main` whose one commit holds `a.txt` ("a\n") and `b.txt` ("b\n").
    pub fn repo(&self, path: impl AsRef<Path>) -> Repo {
        let repo = self.empty_repo(path, &[]);
        repo.write("a.txt", "a\n").write("b.txt", "b\n").commit("Start");
        repo
    }

    /// A daemon to be configured and started, called by session `s1` from `cwd`.
    pub fn launch(&self, cwd: &Repo) -> Launch {
        Launch::new(self.clone(), &cwd.path)
    }

    /// A running, initialised daemon with the default configuration.
    pub fn daemon(&self, cwd: &Repo) -> Daemon {
        self.launch(cwd).start()
    }

    pub fn state_folder(&self) -> PathBuf {
        self.dsh_home.join("dsh-worktrees")
    }

    pub fn state_path(&self) -> PathBuf {
        self.state_folder().join("state.json")
    }

    pub fn log_path(&self) -> PathBuf {
        self.state_folder().join("daemon.log")
    }

    pub fn worktree_root(&self) -> PathBuf {
        self.dsh_home.join("worktrees")
    }

    pub fn save_config(&self, content: impl AsRef<[u8]>) {
        self.at(self.state_folder()).write("config.toml", content);
    }

    pub fn state(&self) -> Value {
        serde_json::from_slice(&fs::read(self.state_path()).unwrap()).unwrap()
    }

    /// The log so far; empty when there is none yet.
    pub fn log(&self) -> String {
        String::from_utf8_lossy(&fs::read(self.log_path()).unwrap_or_default()).into_owned()
    }

    /// The major and minor version of the git on `PATH`.
    pub fn git_version(&self) -> (u32, u32) {
        let line = self.at("").git(&["--version"]);
        let mut numbers = line.trim_start_matches("git version ").split('.');
        let mut next = || numbers.next().unwrap().parse().unwrap();
        (next(), next())
    }
}
