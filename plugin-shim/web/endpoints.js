// What the page may ask. Every payload is checked by the daemon, and none can choose its own `caller`.
import { devNull } from 'node:os'
import { basename } from 'node:path'
import { WorktreesError } from '../core/errors.js'
import { registerWorkspace, unregisterWorkspace, workspaceAt } from '../projects/workspaces.js'
import { digest } from '../sessions/digest.js'
import { forkSession } from '../sessions/fork.js'
import { lastMessages } from '../sessions/history.js'

/** @typedef {(ask: import('../projects/workspaces.js').Ask, payload: any) => Promise<object>} Endpoint */

const SUMMARIES_A_REQUEST = 100

/**
 * The person acts from the workspace that the page names, if the host has it. Otherwise their directory admits nothing.
 * @param {import('../core/tools.js').Plugin} plugin
 * @param {unknown} repoPath
 * @returns {import('../projects/workspaces.js').Ask}
 */
export function askAsPerson({ ctx, daemon, callers }, repoPath) {
  const cwd = workspaceAt(ctx, String(repoPath))?.path ?? devNull
  // Not cancelled with the request: closing the tab should not undo a merge or a checkout.
  return async (method, params) => daemon.request(method, { ...params, caller: await callers.ofPerson('web', cwd) })
}

/** @param {import('../core/host-types.js').Context} ctx @returns {Record<string, Endpoint>} */
export const endpoints = (ctx) => ({
  lineage: (ask) => ask('project_tree', {}),
  tasks: (ask) => ask('project_tasks', {}),
  'repo-info': (ask, { repoPath }) => ask('repo_info', { repo_path: repoPath }),
  'worktree-create': async (ask, request) => registerWorkspace(ctx, ask, await ask('project_create', request)),

  async 'workspace-note'(ask, { repoPath: _, ...edit }) {
    const saved = await ask('workspace_note', edit)
    // The host shows its own title outside the sidebar.
    if (typeof edit.title === 'string') await workspaceAt(ctx, saved.path)?.setTitle(saved.title ?? basename(saved.path))
    return saved
  },

  async 'workspace-forget'(ask, { path }) {
    const forgotten = await ask('workspace_forget', { path })
    await unregisterWorkspace(ctx, forgotten.path)
    return forgotten
  },

  async 'session-summaries'(_ask, { sessionIds }) {
    if (!Array.isArray(sessionIds) || sessionIds.length > SUMMARIES_A_REQUEST) {
      throw new WorktreesError('invalid_params', `sessionIds must be a list of at most ${SUMMARIES_A_REQUEST} ids.`)
    }
    return { summaries: await lastMessages(ctx, sessionIds) }
  },

  async 'session-fork'(ask, { repoPath: _, title, ...args }) {
    if (args.mode === 'focus') args.summary ??= await digest(ctx, ask, args.sourceSessionId)
    return forkSession(ctx, ask, args, title)
  },

  'task-diff': (ask, { worktreeId }) => ask('worktree_diff', { worktree_id: worktreeId }),
  'task-merge': (ask, { worktreeId }) => ask('worktree_merge', { worktree_id: worktreeId }),
  'task-queue': (ask, { action, jobId, accept }) => ask('worktree_queue', { action, job_id: jobId, accept }),
  'task-cleanup': (ask, { worktreeId, force }) => ask('worktree_cleanup', { worktree_id: worktreeId, force, acknowledge: force }),
  trash: (ask, { repoPath }) => ask('trash_list', { repo_path: repoPath }),
  restore: (ask, { restoreId }) => ask('worktree_create', { restore: restoreId }),
})
