// The daemon checks each tool's arguments and words its answer; the host calls between the two are made here.
import { registerProjectTool } from '../projects/index.js'
import { forkSession } from './fork.js'
import { excerpt, listSessions, loadSession, messagesOf } from './history.js'

/** @param {import('../core/tools.js').Plugin} plugin */
export function mountSessionTools(plugin) {
  const { ctx } = plugin

  registerProjectTool(plugin, 'session_list', async (ask, args) => {
    const filter = await ask('session_list', args)
    return ask('report', { session_list: await listSessions(ctx, filter) })
  })

  registerProjectTool(plugin, 'session_read', async (ask, args) => {
    const { sessionId, mode, maxChars } = await ask('session_read', args)
    const { header, events, title } = await loadSession(ctx, sessionId)
    const all = messagesOf(events)
    const messages = excerpt(all, mode === 'full' ? 'start' : 'end', maxChars)
    return ask('report', { session_read: { id: sessionId, title: title?.toWellFormed(), cwd: header.cwd, mode, messages, total: all.length } })
  })

  registerProjectTool(plugin, 'session_fork', (ask, args) => forkSession(ctx, ask, args))
}
