// The endpoints of web/endpoints.js, and what they answer.
import type { Host } from '../host/host'

export const ICONS = ['branch', 'folder', 'code', 'data', 'goal', 'sparkle'] as const
export const COLORS = ['gray', 'blue', 'green', 'amber', 'red', 'purple', 'teal'] as const

export interface Look {
  icon: (typeof ICONS)[number]
  color: (typeof COLORS)[number]
}

export interface Notes {
  title?: string
  note?: string
  icon?: Look['icon']
  color?: Look['color']
}

export interface Worktree extends Notes {
  path: string
  branch: string | null
  main: boolean
  /** For a workspace below a worktree's root: the way there. */
  subfolder: string | null
  hidden: boolean
}

export interface Project {
  root: string
  name: string
  origin: string | null
  /** A registered workspace in the repository, which requests name to pass the gate. */
  workspace: string
  worktrees: Worktree[]
}

export interface Lineage {
  projects: Project[]
  others: (Notes & { path: string })[]
  forks: Record<string, { source: string }>
}

export interface Task {
  id: string
  task: string
  repo_root: string
  branch: string
  integration_branch: string
  state: 'active' | 'merged' | 'orphaned'
  dirty: boolean
  ahead: number
  busy: boolean
  job: { job_id: string; state: string } | null
  overlaps: { task: string; files: string[] }[]
  scene?: Scene
}

interface Scene {
  worktree_id: string
  path: string
  conflict_files: string[]
}

export interface Tasks {
  tasks: Task[]
  problems: string[]
}

export interface RepoInfo {
  head: string | null
  /** Each branch, with the worktree that has it checked out. */
  local: Record<string, string | null>
  remote: Record<string, string>
  worktree_folder: string
}

export interface MergeResult {
  state: 'succeeded' | 'conflicted' | 'queued' | 'applying' | 'no_changes' | 'cancelled' | 'failed'
  integration_branch: string
  error?: { message: string }
}

export interface TrashEntry {
  restore_id: string
  kind: 'task' | 'scene' | 'worktree'
  task: string
  removed_at: string
}

interface Answers {
  changes: { revision: string; sidebar: boolean }
  lineage: Lineage
  tasks: { repos: { worktrees: Task[]; scenes: Scene[] }[]; problems: string[] }
  'repo-info': RepoInfo
  'worktree-create': { path: string; steps: { step: string; problem: string | null }[] }
  'workspace-note': unknown
  'workspace-forget': unknown
  'session-summaries': { summaries: Record<string, string> }
  'session-fork': { session_id: string; problems: string[] }
  'task-diff': { patch: string; truncated: boolean }
  'task-merge': MergeResult
  'task-queue': MergeResult
  'task-cleanup': unknown
  trash: { entries: TrashEntry[] }
  restore: unknown
}

export interface RefusalData {
  code: string
  message: string
  commits?: string[]
  commits_total?: number
  files?: string[]
  files_total?: number
}

class Refusal extends Error {
  constructor(readonly data: RefusalData) {
    super(data.message)
  }
}

export const isRefusal = (error: unknown, code: string): error is Refusal => error instanceof Refusal && error.data.code === code

export type Call = <Name extends keyof Answers>(endpoint: Name, payload?: object, signal?: AbortSignal) => Promise<Answers[Name]>

export const callThrough =
  (host: Host): Call =>
  async (endpoint, payload = {}, signal) => {
    const answer = await host.post<Answers[typeof endpoint] & { refusal?: RefusalData }>(endpoint, payload, signal)
    if (answer.refusal) throw new Refusal(answer.refusal)
    return answer
  }

export async function loadTasks(call: Call): Promise<Tasks> {
  const { repos, problems } = await call('tasks')
  const tasks = repos.flatMap(({ worktrees, scenes }) => worktrees.map((task) => ({ ...task, scene: scenes.find((scene) => scene.worktree_id === task.id) })))
  return { tasks, problems }
}

export const messageOf = (error: unknown): string => (error instanceof Error ? error.message : String(error))
