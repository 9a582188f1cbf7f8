//! The command line.

use clap::{Parser, Subcommand};
use std::path::PathBuf;

const EXAMPLES: &str = "\
Examples:
  dsh-worktrees create \"fix login\"        Give a task its own worktree and branch
  dsh-worktrees list                      See every task, and which ones overlap
  dsh-worktrees merge \"fix login\" --cleanup
  dsh-worktrees queue resolve job-1a2b3c4d5e
  dsh-worktrees restore                   See what can be brought back

Exit status: 0 success, 1 failure, 2 wrong usage, 3 conflict, 4 refusal.";

/// A git worktree for each task, merged one at a time into a local integration branch.
#[derive(Parser)]
#[command(name = "dsh-worktrees", version, after_help = EXAMPLES)]
pub struct Cli {
    /// Print the result as JSON, as the daemon sends it
    #[arg(long, global = true)]
    pub json: bool,
    /// The session whose integration branch new tasks merge into
    #[arg(long, global = true, default_value = "cli", value_name = "ID")]
    pub session: String,
    /// Work as if started in this folder
    #[arg(short = 'C', long = "repo", global = true, value_name = "DIR")]
    pub directory: Option<PathBuf>,
    #[command(subcommand)]
    pub command: Command,
}

#[derive(Subcommand)]
pub enum Command {
    /// Give a task its own worktree and branch
    #[command(
        after_help = "Examples:\n  dsh-worktrees create \"fix login\"\n  dsh-worktrees create wave-two --base integration"
    )]
    Create {
        /// A short name, in any language
        name: String,
        /// A branch, tag or commit to start from, or "integration" [default: HEAD]
        #[arg(long, value_name = "REF")]
        base: Option<String>,
        /// The branch to merge into [default: the session's integration branch]
        #[arg(long, value_name = "BRANCH")]
        into: Option<String>,
        /// Start from a snapshot of your uncommitted changes
        #[arg(long)]
        carry: bool,
    },
    /// Show the repository's tasks, conflicts and overlaps
    #[command(after_help = "Example:\n  dsh-worktrees list --json")]
    List,
    /// Show a task's changes, and what a merge would meet
    #[command(after_help = "Example:\n  dsh-worktrees status \"fix login\"")]
    Status {
        /// Its id or name
        task: String,
    },
    /// Commit tasks' work and merge it into the integration branch, in the order given
    #[command(
        after_help = "Examples:\n  dsh-worktrees merge api ui --cleanup\n  dsh-worktrees merge api --exclude notes.txt -m \"Add the API\"\n  dsh-worktrees merge api --sync"
    )]
    Merge {
        /// Their ids or names
        #[arg(required = true, value_name = "TASK")]
        tasks: Vec<String>,
        /// The message for the commit of uncommitted work
        #[arg(short, long)]
        message: Option<String>,
        /// Queue it and return
        #[arg(long)]
        no_wait: bool,
        /// Leave this path out of the commit
        #[arg(long, value_name = "PATH")]
        exclude: Vec<PathBuf>,
        /// Commit this path although it was refused
        #[arg(long, value_name = "PATH")]
        accept: Vec<PathBuf>,
        /// Remove the worktree once its work has landed
        #[arg(long, conflicts_with = "sync")]
        cleanup: bool,
        /// Merge the other way: bring the integration branch into the task
        #[arg(long)]
        sync: bool,
    },
    /// Show the merge queue, or resolve, retry or cancel a job
    #[command(
        after_help = "Examples:\n  dsh-worktrees queue\n  dsh-worktrees queue resolve \"fix login\" --accept logo.png"
    )]
    Queue {
        #[command(subcommand)]
        action: Option<QueueCommand>,
    },
    /// Move a task's worktree to the trash and delete its branch
    #[command(
        after_help = "Examples:\n  dsh-worktrees cleanup --merged\n  dsh-worktrees cleanup spike --force --acknowledge"
    )]
    Cleanup {
        /// Its id or name
        #[arg(required_unless_present = "merged")]
        task: Option<String>,
        /// Remove all of the session's merged tasks
        #[arg(long, conflicts_with_all = ["task", "keep_branch", "force", "acknowledge"])]
        merged: bool,
        /// Keep the task's branch
        #[arg(long)]
        keep_branch: bool,
        /// Remove it although it has unmerged work (needs --acknowledge)
        #[arg(long)]
        force: bool,
        /// Confirm --force
        #[arg(long)]
        acknowledge: bool,
    },
    /// Bring back a removed worktree, or list what can be brought back
    #[command(after_help = "Examples:\n  dsh-worktrees restore\n  dsh-worktrees restore wt-1a2b3c4d5e")]
    Restore {
        /// Its id or name
        id: Option<String>,
    },
    /// Print the end of the log
    #[command(after_help = "Example:\n  dsh-worktrees log -f")]
    Log {
        /// Keep printing new lines
        #[arg(short, long)]
        follow: bool,
        /// How many lines to start with
        #[arg(short = 'n', long, default_value_t = 50)]
        lines: usize,
    },
    /// Check git, the home folder, the configuration and the state
    Doctor,
    /// Print a completion script for a shell
    #[command(after_help = "Example:\n  source <(dsh-worktrees completions bash)")]
    Completions { shell: clap_complete::Shell },
    /// Run the daemon: JSON-RPC on stdin and stdout
    Serve,
    /// Run queued jobs and purge the trash. Other commands start this by themselves.
    #[command(hide = true)]
    Tidy,
}

#[derive(Subcommand)]
pub enum QueueCommand {
    /// Show the jobs (the default)
    List,
    /// Land a conflict whose files have been fixed
    Resolve {
        /// The job's id, or its task's id or name
        job: String,
        /// Take this path as it is
        #[arg(long, value_name = "PATH")]
        accept: Vec<PathBuf>,
    },
    /// Collect the task again and queue it anew
    Retry {
        /// The job's id, or its task's id or name
        job: String,
    },
    /// Drop a job
    Cancel {
        /// The job's id, or its task's id or name
        job: String,
    },
}
