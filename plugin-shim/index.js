import { Callers } from './core/callers.js'
import { Daemon } from './core/daemon.js'
import { hasCode, messageOf } from './core/errors.js'
import { isHostStarting, stopHostStart } from './core/host.js'
import { findBinary, readRow, schema } from './core/settings.js'
import { mountWorktreeTools } from './core/tools.js'
import { provideEngine } from './dag/engine.js'
import { mountProjectTools } from './projects/index.js'
import { mountSessionTools } from './sessions/index.js'
import { mountSubagentTool } from './subagent/tool.js'
import { mountWeb } from './web/index.js'

export const name = 'worktrees'
export const inject = ['tools']

/**
 * @param {import('./core/host-types.js').Context} ctx
 * @param {unknown} row the plugin row's `config`
 */
export async function apply(ctx, row) {
  const atHostStart = isHostStarting(ctx)
  const { settings, daemonConfig, problem } = readRow(row)
  const warn = (/** @type {string} */ text) => ctx.logger.warn(`dsh-worktrees: ${text}`)
  const daemon = new Daemon({
    binary() {
      if (problem) throw problem
      return findBinary(settings)
    },
    config: daemonConfig,
    protocol: schema.protocol,
    warn,
  })
  ctx.effect(() => () => daemon.stop())

  try {
    await daemon.connect()
  } catch (error) {
    if (atHostStart && hasCode(error, 'invalid_config')) stopHostStart(ctx, error)
    // Every tool call tries again, and reports the failure to its caller.
    warn(messageOf(error))
  }

  const plugin = { ctx, daemon, settings, callers: new Callers(ctx) }
  mountWorktreeTools(plugin)
  mountSubagentTool(plugin)
  mountProjectTools(plugin)
  mountSessionTools(plugin)
  mountWeb(plugin)
  provideEngine(plugin)
}
