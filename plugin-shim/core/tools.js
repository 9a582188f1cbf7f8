import { agentOf } from './callers.js'
import { MergeNotices } from './merge-notices.js'
import { schema } from './settings.js'

/** @import { Context, Execution } from './host-types.js' */
/**
 * @typedef {object} Plugin what every part of the plugin is mounted with
 * @property {Context} ctx
 * @property {import('./daemon.js').Daemon} daemon
 * @property {import('./callers.js').Callers} callers
 * @property {import('./settings.js').Settings} settings
 */

/**
 * Registers a tool unless its `register` switch is off. The model reads the result's `text`.
 * @param {Plugin} plugin
 * @param {import('./settings.js').ToolSchema} tool
 * @param {(args: any, execution: Execution) => Promise<{ text: string }>} execute
 */
export function registerTool({ ctx, settings }, { name, description, parameters, switch: key }, execute) {
  if (!settings.register[key]) return
  ctx.tools.register({
    name,
    description,
    parameters,
    execute,
    // The daemon's locks order the calls, across sessions too.
    isConcurrencySafe: () => true,
    output: {
      schema: { type: 'object' },
      /** @param {unknown} _args @param {{ text: string }} result */
      render: (_args, { text }) => [{ type: 'text', text }],
    },
  })
}

/**
 * Sends a request on behalf of the agent that called a tool.
 * @param {Plugin} plugin
 * @param {string} method
 * @param {object} params
 * @param {Execution} execution
 */
export async function forward({ daemon, callers }, method, params, execution) {
  const caller = await callers.ofAgent(agentOf(execution))
  return daemon.request(method, { ...params, caller }, execution.signal)
}

/** @param {Plugin} plugin */
export function mountWorktreeTools(plugin) {
  const notices = new MergeNotices(plugin)
  for (const tool of schema.tools) {
    registerTool(plugin, tool, async (args, execution) => {
      const result = await forward(plugin, tool.name, args, execution)
      return result.state === 'queued' ? notices.follow(agentOf(execution), result) : result
    })
  }
}
