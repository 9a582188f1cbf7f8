import { messageOf } from '../core/errors.js'

/** @import { Context } from '../core/host-types.js' */
/** @typedef {(method: string, params: object) => Promise<any>} Ask a request to the daemon, on behalf of one caller */

const NO_REGISTRY = 'this dsh profile has no `workspaceRegistry` service; add the folder as a workspace in the web profile'

/**
 * Registers a worktree that the daemon has just made as a workspace, and adds that step to its result.
 * @param {Context} ctx
 * @param {Ask} ask
 * @param {{ path: string, title: string | null, steps: object[] }} made
 */
export async function registerWorkspace(ctx, ask, made) {
  const registry = ctx.get('workspaceRegistry')
  let problem = registry ? undefined : NO_REGISTRY
  let workspaceId = null
  try {
    workspaceId = (await registry?.create(made.path, made.title ?? undefined))?.id ?? null
  } catch (error) {
    problem = messageOf(error)
  }
  const result = { ...made, steps: [...made.steps, { step: 'workspace', problem: problem ?? null }] }
  const { text } = await ask('report', { project_fork: result })
  return { ...result, workspace_id: workspaceId, text }
}

/** @param {Context} ctx @param {string} path as the daemon gave it, with links resolved */
export const workspaceAt = (ctx, path) => ctx.get('workspaceRegistry')?.list().find((/** @type {{ path: string }} */ each) => each.path === path)

/** Removes the host's record of a workspace, and nothing on disk. @param {Context} ctx @param {string} path */
export async function unregisterWorkspace(ctx, path) {
  const workspace = workspaceAt(ctx, path)
  if (workspace) await ctx.get('workspaceRegistry').delete(workspace.id)
}
