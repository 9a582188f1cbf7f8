//! What the sidebar shows. Each answer covers all of the caller's workspaces, so that no row needs a call of its own.

use std::collections::{BTreeMap, HashSet};

use super::WORKTREE_FOLDER;
use crate::api::projects::{NoParams, Noted, Overview, Project, ProjectTasks, ProjectWorktree, RepoInfo, Tree};
use crate::api::{Branch, Caller, ListParams, RawPath, RepoParams};
use crate::engine::Call;
use crate::error::Result;
use crate::git::{Registered, Repo};
use crate::store::State;
use crate::tasks::list::{list, others};

/// The same caller, in a workspace that the host vouches for.
fn call_from(call: &Call, workspace: &RawPath) -> Result<Call> {
    let caller = Caller { cwd: workspace.clone(), start_dir: None, ..call.caller.clone() };
    Call::new(&call.engine, caller, call.git.cancel.clone(), None)
}

/// Reads git's files and scans no checkout, so that the tree need not wait for the tasks.
pub fn tree(call: &Call, _: NoParams) -> Result<Tree> {
    let state = call.engine.store.read()?;
    let own = Some(call.caller.start_dir.as_ref().unwrap_or(&call.caller.cwd)).filter(|own| own.is_dir());
    let workspaces: Vec<&RawPath> = call.caller.workspaces.iter().chain(own).collect();
    let registered: HashSet<&RawPath> = workspaces.iter().copied().collect();
    let mut tree = Tree { projects: Vec::new(), others: Vec::new(), forks: state.projects.forks.clone() };
    let mut placed = HashSet::new();
    for workspace in workspaces {
        if placed.contains(workspace) {
            continue;
        }
        call.git.cancel.check()?;
        let Ok((repo, place)) = call_from(call, workspace).and_then(|call| call.locate(None)) else {
            placed.insert(workspace.clone());
            tree.others.push(noted(&state, workspace));
            continue;
        };
        let known = tree.projects.iter().position(|project| project.root == repo.at.root);
        let at = known.unwrap_or(tree.projects.len());
        if known.is_none() {
            tree.projects.push(project(&state, &repo, workspace, &registered));
            placed.extend(tree.projects[at].worktrees.iter().map(|row| row.folder.path.clone()));
        }
        // A folder below a worktree's top, or a task's checkout that a person has made a workspace.
        if placed.insert(workspace.clone()) {
            let subfolder = workspace.strip_prefix(&place.path).ok().filter(|rest| !rest.as_os_str().is_empty());
            let branch = repo.head_at(&place.admin).ok().and_then(|head| head.branch);
            let row = ProjectWorktree { subfolder: subfolder.map(Into::into), ..row(&state, workspace, branch) };
            tree.projects[at].worktrees.push(ProjectWorktree { hidden: false, ..row });
        }
    }
    for project in &mut tree.projects {
        project.worktrees.sort_by_cached_key(|row| (!row.main, row.folder.path.to_path_buf()));
    }
    Ok(tree)
}

fn project(state: &State, repo: &Repo, workspace: &RawPath, registered: &HashSet<&RawPath>) -> Project {
    let root = &repo.at.root;
    let worktrees = others(state, repo).into_iter().filter(|other| other.path.is_dir()).map(|other| {
        let row = row(state, &other.path, other.branch);
        ProjectWorktree { main: other.main, hidden: row.hidden && !registered.contains(&other.path), ..row }
    });
    Project {
        root: root.clone(),
        name: String::from_utf8_lossy(root.name()).into_owned(),
        origin: repo.settings.get("remote.origin.url").and_then(short_name),
        workspace: if registered.contains(root) { root } else { workspace }.clone(),
        worktrees: worktrees.collect(),
    }
}

fn row(state: &State, path: &RawPath, branch: Option<Branch>) -> ProjectWorktree {
    let folder = state.projects.folders.get(path);
    ProjectWorktree {
        folder: noted(state, path),
        branch,
        main: false,
        subfolder: None,
        hidden: folder.is_some_and(|folder| folder.hidden),
        lineage: folder.and_then(|folder| Some(folder.birth.as_ref()?.lineage.clone())),
    }
}

fn noted(state: &State, path: &RawPath) -> Noted {
    let notes = state.projects.folders.get(path).map(|folder| folder.notes.clone());
    Noted { path: path.clone(), notes: notes.unwrap_or_default() }
}

/// The last two parts of a remote's path. The host is dropped first, as a password may come with it.
fn short_name(url: &str) -> Option<String> {
    let path = match url.split_once("://") {
        Some((_, rest)) => rest.split_once('/')?.1.split(['?', '#']).next()?,
        None => url.rsplit(':').next()?,
    };
    let path = path.trim_end_matches('/');
    let parts: Vec<&str> =
        path.strip_suffix(".git").unwrap_or(path).split('/').filter(|part| !part.is_empty()).collect();
    (!parts.is_empty()).then(|| parts[parts.len().saturating_sub(2)..].join("/"))
}

pub fn tasks(call: &Call, params: NoParams) -> Result<ProjectTasks> {
    overview(call, params).map(|overview| overview.tasks)
}

pub fn overview(call: &Call, params: NoParams) -> Result<Overview> {
    let (tree, state) = (tree(call, params)?, call.engine.store.read()?);
    let mut tasks = ProjectTasks::default();
    for project in tree.projects.iter().filter(|project| state.ready_tasks().any(|task| task.repo.root == project.root))
    {
        match list(&call_from(call, &project.workspace)?, ListParams { repo_path: None, include_scenes: true }) {
            Ok(listing) => tasks.repos.push(listing),
            Err(error) => tasks.problems.push(format!("{}: {}", project.root, error.message)),
        }
    }
    Ok(Overview { tree, tasks })
}

pub fn repo_info(call: &Call, params: RepoParams) -> Result<RepoInfo> {
    let (repo, place) = call.locate(params.repo_path.as_ref())?;
    let mut holders = BTreeMap::new();
    for Registered { place, .. } in repo.at.worktrees() {
        let current = repo.head_at(&place.admin).ok().and_then(|head| head.branch);
        holders.extend(current.or(place.suspended_branch()).map(|branch| (branch, place.path)));
    }
    let local = repo.refs_under("refs/heads/")?.into_iter().filter_map(|(name, _)| Branch::from_ref(&name));
    let remote = repo.refs_under("refs/remotes/")?.into_iter().filter(|(name, _)| !name.ends_with("/HEAD"));
    Ok(RepoInfo {
        repo_root: repo.at.root.clone(),
        head: repo.head_at(&place.admin)?.branch,
        local: local.map(|branch| (branch.clone(), holders.remove(&branch))).collect(),
        remote: remote.filter_map(|(name, tip)| Some((name.strip_prefix("refs/remotes/")?.to_owned(), tip))).collect(),
        worktree_folder: repo.at.root.join(WORKTREE_FOLDER).into(),
    })
}

#[test]
fn a_short_name_never_holds_the_host_or_a_password() {
    let cases = [
        ("git@example.invalid:acme/app.git", Some("acme/app")),
        ("ssh://git@example.invalid:22/group/team/app", Some("team/app")),
        ("https://user:secret@example.invalid/app.git?token=secret", Some("app")),
        ("https://user:secret@example.invalid", None),
        ("/srv/git/app.git/", Some("git/app")),
    ];
    for (url, name) in cases {
        assert_eq!(short_name(url).as_deref(), name, "{url}");
    }
}
