import { excerpt, loadSession, messagesOf } from './history.js'

const OPENING_CHARS = 1500
const LATEST_CHARS = 4500

/**
 * A summary made with no model call: the opening request and the latest messages.
 * @param {import('../core/host-types.js').Context} ctx
 * @param {import('../projects/workspaces.js').Ask} ask
 * @param {string} id
 * @returns {Promise<string>}
 */
export async function digest(ctx, ask, id) {
  const all = messagesOf((await loadSession(ctx, id)).events)
  const messages = [...excerpt(all.slice(0, 1), 'start', OPENING_CHARS), ...excerpt(all.slice(1), 'end', LATEST_CHARS)]
  return (await ask('report', { session_digest: { id, messages, total: all.length } })).text
}
