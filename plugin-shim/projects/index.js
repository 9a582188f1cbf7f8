import { messageOf } from '../core/errors.js'
import { schema } from '../core/settings.js'
import { forward, registerTool } from '../core/tools.js'
import { registerWorkspace, unregisterWorkspace } from './workspaces.js'

/** @import { Plugin } from '../core/tools.js' */

/**
 * Registers a tool that needs the host as well as the daemon.
 * @param {Plugin} plugin
 * @param {string} name
 * @param {(ask: import('./workspaces.js').Ask, args: object) => Promise<{ text: string }>} run
 */
export function registerProjectTool(plugin, name, run) {
  const [tool] = schema.project_tools.filter((each) => each.name === name)
  registerTool(plugin, tool, (args, execution) => run((method, params) => forward(plugin, method, params, execution), args))
}

/** @param {Plugin} plugin */
export function mountProjectTools(plugin) {
  const { ctx } = plugin
  registerProjectTool(plugin, 'project_fork', async (ask, args) => registerWorkspace(ctx, ask, await ask('project_fork', args)))
  registerProjectTool(plugin, 'worktree_add', (ask, args) => ask('worktree_add', args))
  registerProjectTool(plugin, 'worktree_remove', async (ask, args) => {
    const removed = await ask('worktree_remove', args)
    await unregisterWorkspace(ctx, removed.path)
    return removed
  })
  ctx.inject(['commands'], (scope) => void scope.get('commands').register(overviewCommand(plugin)))
}

/** @param {Plugin} plugin */
const overviewCommand = ({ daemon, callers }) => ({
  name: 'worktrees',
  description: 'Show projects, their worktrees and agent tasks',
  /** @param {{ agent: import('../core/host-types.js').Agent, signal: AbortSignal }} invocation */
  async handler({ agent, signal }) {
    try {
      const { text } = await daemon.request('project_overview', { caller: await callers.ofAgent(agent) }, signal)
      return { kind: 'success', text }
    } catch (error) {
      return { kind: 'error', text: messageOf(error) }
    }
  },
})
