import { messageOf, WorktreesError } from '../core/errors.js'
import { serveChannel } from '../core/host.js'
import { Changes } from './changes.js'
import { askAsPerson, endpoints } from './endpoints.js'

/** @typedef {(payload: any, signal: AbortSignal) => Promise<object>} Handler */

/** Serves the sidebar, in profiles that have a web page. @param {import('../core/tools.js').Plugin} plugin */
export function mountWeb(plugin) {
  const { daemon, settings } = plugin
  plugin.ctx.inject(['webServer', 'connection', 'workspaceRegistry'], (ctx) => {
    const changes = new Changes()
    ctx.effect(() => {
      const unsubscribe = daemon.on('changed', () => changes.announce())
      return () => {
        unsubscribe()
        changes.close()
      }
    })

    /** @type {Map<string, Handler>} */
    const handlers = new Map()
    handlers.set('changes', async ({ since }, signal) => ({ revision: await changes.after(since, signal), sidebar: settings.sidebar }))
    for (const [name, endpoint] of Object.entries(endpoints(ctx))) {
      handlers.set(name, (payload) => endpoint(askAsPerson(plugin, payload.repoPath), payload))
    }
    serveChannel(ctx, 'dsh-worktree', [...handlers.keys()], (name, payload, signal) => answer(handlers.get(name), payload, signal))
  })
}

/**
 * The host's client chokes on error codes that it does not know, so a refusal travels as a value.
 * @param {Handler | undefined} handler
 * @param {unknown} payload
 * @param {AbortSignal} signal
 */
async function answer(handler, payload, signal) {
  try {
    if (!handler) throw new WorktreesError('method_not_found', 'The plugin has no such endpoint. Reload the page.')
    return await handler(payload ?? {}, signal)
  } catch (error) {
    const known = error instanceof WorktreesError
    return { refusal: known ? { ...error.details, code: error.code, message: error.reason } : { code: 'host_error', message: messageOf(error) } }
  }
}
