import { tmpdir } from 'node:os'
import { resolve } from 'node:path'
import { childKeepsWritableRoot } from '../core/host.js'
import { isWithin } from '../core/paths.js'
import { TOOL } from './wording.js'

/** @import { Agent, Execution } from '../core/host-types.js' */
/** @import { Plugin } from '../core/tools.js' */

const DELEGATING_TOOLS = ['subagent', 'subagent_fork']
const INSTEAD = `Call ${TOOL.name} instead, with the worktree_id, the job_id of a conflict, or a new task.`

/** Stops a `subagent` call whose `cwd` cannot work, before its child edits the wrong checkout. @param {Plugin} plugin */
export function denyUselessCwd(plugin) {
  plugin.ctx.on('tools/pre-execute', async (/** @type {Execution} */ execution, /** @type {() => unknown} */ next) => {
    const cause = await whyCwdCannotWork(plugin, execution)
    return cause ? { kind: 'deny', reason: `${cause} ${INSTEAD}` } : next()
  })
}

/** @param {Plugin} plugin @param {Execution} execution */
async function whyCwdCannotWork(plugin, { name, arguments: args, agent }) {
  if (!DELEGATING_TOOLS.includes(name) || !args?.cwd || !agent) return undefined
  const tool = plugin.ctx.tools.get(name, agent)
  if (tool && !tool.parameters.properties?.cwd) return `${name} ignores \`cwd\`: the child would work in your own directory.`
  if (childKeepsWritableRoot(plugin.ctx) && (await isUnwritableWorktree(plugin, agent, String(args.cwd)))) {
    return `A ${name} child may write only where you may, so it could not write in that worktree.`
  }
  return undefined
}

/** @param {Plugin} plugin @param {Agent} agent @param {string} cwd */
async function isUnwritableWorktree({ ctx, daemon, callers }, agent, cwd) {
  const policy = ctx.get('sandboxPolicy')?.resolve({ session: agent.session })
  if (policy?.mode !== 'workspace-write') return false
  const caller = await callers.ofAgent(agent)
  const folder = resolve(caller.cwd, cwd)
  if ([policy.workspaceRoot, '/tmp', tmpdir()].some((writable) => isWithin(folder, writable))) return false
  // With no repository or no daemon, the call is none of our business.
  const listed = await daemon.request('worktree_list', { include_scenes: true, caller }).catch(() => undefined)
  /** @type {{ path: string, main?: boolean }[]} */
  const checkouts = listed ? [...listed.worktrees, ...listed.scenes, ...listed.others] : []
  return checkouts.some(({ path, main }) => !main && isWithin(folder, path))
}
