//! The verify gate: tests a merge commit before the branch moves, in a checkout kept for that branch.

use jiff::{SignedDuration, Timestamp};
use std::sync::Arc;
use std::time::Duration;

use super::land::Landing;
use crate::api::{Oid, RawPath, TrashKind, digest, random_id};
use crate::checkout::command::{Site, Step};
use crate::checkout::layout::repo_folder;
use crate::checkout::loss::inspect;
use crate::checkout::provision::provision;
use crate::checkout::{Removal, Thoroughness, make, unmake};
use crate::config::RepoConfig;
use crate::engine::Engine;
use crate::error::{Code, Result};
use crate::fault;
use crate::git::{Head, Place, Repo, Worktree};
use crate::store::{Integration, Lane, Verifier};
use crate::sys::fs::{Stamp, remove_tree};
use crate::tasks::cleanup::open_if_there;
use crate::tasks::restore::source;

const LOCK_FILE_ENDINGS: [&str; 9] = [
    ".lock",
    ".lockb",
    ".lockfile",
    "-lock.json",
    "-lock.yaml",
    ".lock.json",
    "shrinkwrap.json",
    "go.sum",
    "Package.resolved",
];
const UNUSED_FOR: SignedDuration = SignedDuration::from_hours(7 * 24);

pub fn verify(landing: &Landing, repo: &Repo, commit: &Oid) -> Result<()> {
    let (engine, job) = (landing.engine, landing.job);
    let Some(commands) =
        job.terms.as_ref().map(|terms| &terms.commands).filter(|commands| commands.verify_command.is_some())
    else {
        return Ok(());
    };
    let state = engine.store.read()?;
    let task = state.task(&job.task)?;
    let source = source(repo, &task.source)?;
    let mut verifier = check_out(engine, &job.lane, &source, commit)?;
    let checkout = repo.worktree(&verifier.place)?;
    let (path, port_base) = (checkout.path(), verifier.port_base);
    let site = Site { repo, commands, id: &job.task, path, source: source.path(), port_base, log_name: &job.id };
    let tested =
        set_up(engine, &job.lane, &source, &checkout, &site, &mut verifier).and_then(|()| site.run(Step::Verify));
    fault::point("merge.verified");
    tested.map_err(|mut error| {
        if matches!(error.code, Code::SetupFailed | Code::VerifyFailed) {
            error.code = Code::VerifyFailed;
            error.message += &format!("\n{} did not move. To fix it in the task, merge with sync: true, which brings that branch in; then merge again.", job.lane.branch);
        }
        error
    })
}

fn save(engine: &Engine, lane: &Lane, verifier: &Verifier) -> Result<()> {
    engine.store.update(|state| {
        state.integration_mut(lane).verifier = Some(verifier.clone());
        Ok(())
    })
}

/// Brings the branch's checkout to `commit`, keeping what is ignored and what set-up left.
fn check_out(engine: &Engine, lane: &Lane, source: &Worktree, commit: &Oid) -> Result<Verifier> {
    let repo = source.repo;
    let mut verifier = engine.store.update(|state| {
        let (name, port_base) = (random_id("verify"), state.free_port_base());
        let path = engine.config.worktree_root.join(repo_folder(&repo.at)).join(".verify").join(&name);
        let place = Place { path: path.into(), admin: repo.at.admin_for(&name) };
        let (provisions, set_up_for, kept) = Default::default();
        let fresh = Verifier { place, port_base, provisions, set_up_for, kept, used_at: Timestamp::now() };
        let verifier = state.integration_mut(lane).verifier.get_or_insert(fresh);
        verifier.used_at = Timestamp::now();
        Ok(verifier.clone())
    })?;
    let place = &verifier.place;
    if verifier.set_up_for.is_none() || !place.exists() {
        unmake(&engine.store.locks, &repo.at, place)?;
        make(&engine.spares, &engine.store.locks, source, place, &Head { branch: None, tip: Some(commit.clone()) })?;
        (verifier.provisions, verifier.set_up_for, verifier.kept) = Default::default();
        return Ok(verifier);
    }
    let checkout = repo.worktree(place)?;
    place.write_links(&place.path, &place.admin)?;
    checkout.check_out(commit)?;
    checkout.detach_head(commit)?;
    // What an earlier run left could make this one pass.
    for stray in untracked(engine, &checkout)?
        .iter()
        .filter(|path| !verifier.kept.contains(path) && !verifier.provisions.is_copy(path))
    {
        let stray = place.path.join(stray);
        std::fs::remove_file(&stray).or_else(|_| remove_tree(&stray))?;
    }
    Ok(verifier)
}

/// Provisions every time, and runs the setup command when what it depends on has changed.
fn set_up(
    engine: &Engine,
    lane: &Lane,
    source: &Worktree,
    checkout: &Worktree,
    site: &Site,
    verifier: &mut Verifier,
) -> Result<()> {
    let is_stale = verifier.set_up_for != Some(inputs(source, checkout, site.commands, verifier)?);
    if is_stale {
        let index = checkout.index()?;
        let is_refreshed = |path: &RawPath| {
            let is_reachable = path.folders().all(|folder| !checkout.path().join(folder).is_symlink());
            index.get(path).is_some() || is_reachable && std::fs::remove_file(checkout.path().join(path)).is_ok()
        };
        verifier.provisions.copies.retain(|copy| !is_refreshed(&copy.path));
    }
    let mut added = provision(&engine.scanner, source, checkout, &mut Vec::new())?;
    if !is_stale && added.copies.is_empty() {
        return Ok(());
    }
    verifier.provisions.copies.retain(|copy| added.copies.iter().all(|new| new.path != copy.path));
    verifier.provisions.copies.append(&mut added.copies);
    verifier.provisions.submodules = added.submodules;
    // Matches nothing, so a set-up that fails or is killed runs again.
    verifier.set_up_for = Some(String::new());
    save(engine, lane, verifier)?;
    let inputs = inputs(source, checkout, site.commands, verifier)?;
    site.run(Step::Setup)?;
    (verifier.set_up_for, verifier.kept) = (Some(inputs), untracked(engine, checkout)?);
    save(engine, lane, verifier)
}

/// The command, the lock files, and the source's side of the files that were copied.
fn inputs(source: &Worktree, checkout: &Worktree, commands: &RepoConfig, verifier: &Verifier) -> Result<String> {
    let index = checkout.index()?;
    let is_lock_file = |path: &RawPath| {
        let name = path.name();
        LOCK_FILE_ENDINGS.iter().any(|ending| name.ends_with(ending.as_bytes()))
            || name.starts_with(b"requirements") && name.ends_with(b".txt")
    };
    let locks = index.entries().map(|entry| (RawPath::from(entry.path), entry)).filter(|(path, _)| is_lock_file(path));
    let locks: Vec<_> = locks.map(|(path, entry)| (path, entry.oid())).collect();
    let originals = verifier.provisions.copies.iter().map(|copy| source.path().join(&copy.path));
    let originals: Vec<_> =
        originals.filter(|original| original.is_file()).map(|original| Stamp::of(&original)).collect();
    Ok(digest(format!("{:?}{locks:?}{originals:?}", commands.setup_command)))
}

fn untracked(engine: &Engine, checkout: &Worktree) -> Result<Vec<RawPath>> {
    let scan = engine.scanner.scan(checkout, Thoroughness::Full)?;
    Ok(scan.changes.iter().filter(|change| change.is_untracked()).map(|change| change.path.clone()).collect())
}

/// Moves to the trash the checkouts whose branch is gone or has long been idle.
pub fn retire_idle(engine: &Arc<Engine>) -> Result<()> {
    let state = engine.store.read()?;
    for Integration { lane, verifier, landed, .. } in state.integrations.iter().filter(|known| known.verifier.is_some())
    {
        let repo = open_if_there(&engine.git, &lane.repo)?;
        let is_deleted =
            landed.is_some() && repo.as_ref().map(|repo| repo.tip(&lane.branch)).transpose()?.flatten().is_none();
        let Some(idle) = verifier.as_ref().filter(|idle| is_deleted || Timestamp::now() > idle.used_at + UNUSED_FOR)
        else {
            continue;
        };
        let Some(_lane) = engine.store.locks.lane(lane, Duration::ZERO, &engine.stop)? else { continue };
        let Verifier { place, provisions, .. } = idle;
        if place.has_folder() || place.admin.is_dir() {
            let id = place.name();
            let holdings = &inspect(&engine.scanner, repo.as_ref(), place, provisions)?;
            let (kind, name, merged) =
                (TrashKind::Scene, &format!("checks of {}", lane.branch), !holdings.has_unfinished_work());
            let removal = Removal {
                id: &id,
                kind,
                name,
                repo: &lane.repo,
                place,
                branch: None,
                holdings,
                provisions,
                merged,
                task: None,
            };
            engine.trash.put(repo.as_ref(), &removal, &engine.lock_task(&id, &engine.git)?)?;
        }
        engine.store.update(|state| {
            state.integration_mut(lane).verifier = None;
            Ok(())
        })?;
    }
    Ok(())
}
