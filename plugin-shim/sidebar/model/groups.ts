// Joins the daemon's projects with the host's workspaces and sessions.
import type { Session } from '../host/host'
import type { Workspace } from '../host/types'
import type { Lineage, Look, Notes, Project, Task, Worktree } from './api'

/** A directory that holds sessions: a worktree, or a workspace outside git. */
export interface Place extends Look {
  path: string
  /** The name that a person gave it, if any. */
  title?: string
  label: string
  note?: string
  project?: Project
  worktree?: Worktree
  workspaceId?: string
  sessions: Session[]
}

export interface Groups {
  projects: { project: Project; places: Place[]; tasks: Task[] }[]
  others: Place[]
  /** Sessions whose directory has no row. */
  strays: Session[]
}

export const baseName = (path: string): string => path.slice(path.lastIndexOf('/') + 1) || path

function toPlace(path: string, notes: Notes | undefined, workspace?: Workspace, project?: Project, worktree?: Worktree): Place {
  const title = notes?.title ?? (workspace?.title === baseName(path) ? undefined : workspace?.title)
  const icon = notes?.icon ?? (worktree && !worktree.subfolder ? 'branch' : 'folder')
  const label = title ?? worktree?.subfolder ?? worktree?.branch ?? baseName(path)
  return { path, title, label, icon, color: notes?.color ?? 'gray', note: notes?.note, project, worktree, workspaceId: workspace?.workspaceId, sessions: [] }
}

/** The deepest place at or above `cwd`: worktrees lie inside their main checkout. */
function placeOf(places: Map<string, Place>, cwd = ''): Place | undefined {
  for (let path = cwd; path; path = path.slice(0, Math.max(path.lastIndexOf('/'), 0))) {
    const place = places.get(path)
    if (place) return place
  }
  return undefined
}

export function group(lineage: Lineage | undefined, tasks: Task[], workspaces: Workspace[], sessions: Session[]): Groups {
  const registered = new Map(workspaces.map((workspace) => [workspace.path, workspace]))
  const places = new Map<string, Place>()
  const keep = (place: Place) => places.set(place.path, place) && place

  const projects = (lineage?.projects ?? []).map((project) => ({
    project,
    tasks: tasks.filter((task) => task.repo_root === project.root),
    places: project.worktrees
      .map((worktree) => keep(toPlace(worktree.path, worktree, registered.get(worktree.path), project, worktree)))
      .filter((place) => !place.worktree?.hidden),
  }))
  const notes = new Map(lineage?.others.map((other) => [other.path, other]))
  const others = workspaces.filter(({ path }) => !places.has(path)).map((workspace) => keep(toPlace(workspace.path, notes.get(workspace.path), workspace)))

  const strays: Session[] = []
  for (const session of sessions) {
    const place = placeOf(places, session.cwd)
    if (place && !place.worktree?.hidden) place.sessions.push(session)
    else strays.push(session)
  }
  return { projects, others, strays }
}
