// Reads conversations through the host's query service, which never wakes a session.
import { WorktreesError } from '../core/errors.js'
import { peekSession, storedSession } from '../core/host.js'

/** @import { Context, SessionEvent } from '../core/host-types.js' */
/** @typedef {{ seq: number, role: 'user' | 'assistant', text: string }} Message */

const TAIL_CHARS = 200
/** Each read holds a whole log in memory. */
const READS_AT_ONCE = 8

/** @param {Context} ctx @param {string} name */
export function requireService(ctx, name) {
  const service = ctx.get(name)
  if (service) return service
  throw new WorktreesError('service_missing', `This dsh profile has no \`${name}\` service. Enable its row, or use the web profile.`)
}

/** @param {Context} ctx @param {string} id */
export async function loadSession(ctx, id) {
  const query = requireService(ctx, 'sessionQuery')
  try {
    const [{ header, events }, title] = await Promise.all([storedSession(query, id), query.readTitle(id)])
    return { header, events, title: /** @type {string | undefined} */ (title?.title) }
  } catch (error) {
    if (/** @type {{ code?: string }} */ (error).code !== 'SESSION_QUERY_SESSION_NOT_FOUND') throw error
    throw new WorktreesError('not_found', `There is no session ${JSON.stringify(id)}. session_list gives the ids.`)
  }
}

/**
 * The newest sessions, and how many match in all.
 * @param {Context} ctx
 * @param {{ limit: number, cwdContains: string }} filter
 */
export async function listSessions(ctx, { limit, cwdContains }) {
  const query = requireService(ctx, 'sessionQuery')
  /** @type {{ header: any, live: boolean }[]} */
  const records = await query.listSessions()
  const matching = records.filter(({ header }) => (header.cwd ?? '').includes(cwdContains))
  const shown = matching.slice(0, limit)
  const titles = await query.readTitleSnapshots(shown.map(({ header }) => header.id))
  const sessions = shown.map(({ header, live }, index) => ({
    id: header.id,
    title: titles[index].value?.title?.title.toWellFormed(),
    cwd: header.cwd,
    created_at: header.createdAt,
    live,
    parent: header.parentSession,
    subagent: header.origin === 'subagent',
  }))
  return { sessions, total: matching.length }
}

/**
 * What the user and the model said, without tool calls and the host's own context.
 * @param {SessionEvent[]} events
 * @returns {Message[]}
 */
export function messagesOf(events) {
  return events.flatMap(({ type, seq, data }) => {
    const fromUser = type === 'user/message' && data.source.kind === 'user'
    if (!fromUser && type !== 'assistant/message') return []
    /** @type {{ type: string, text: string }[]} */
    const blocks = fromUser ? data.content : data.message.content
    const text = blocks.flatMap((block) => (block.type === 'text' ? [block.text] : [])).join('\n').trim()
    return text ? [{ seq, role: fromUser ? 'user' : 'assistant', text }] : []
  })
}

/**
 * As many messages from one end as fit in `maxChars`. The one that does not fit is cut.
 * @param {Message[]} messages
 * @param {'start' | 'end'} from
 * @param {number} maxChars
 */
export function excerpt(messages, from, maxChars) {
  const taken = []
  let room = maxChars
  for (const message of from === 'start' ? messages : messages.toReversed()) {
    if (room <= 0) break
    const { text } = message
    const kept = from === 'start' ? text.slice(0, room) : text.slice(-room)
    // The cut may split a surrogate pair, which the daemon would refuse as broken JSON.
    taken.push({ ...message, text: kept.toWellFormed(), cut: kept.length < text.length })
    room -= text.length
  }
  return from === 'start' ? taken : taken.toReversed()
}

/**
 * The end of each session's last message, on one line. A session that cannot be read has none.
 * @param {Context} ctx
 * @param {string[]} ids
 */
export async function lastMessages(ctx, ids) {
  const query = requireService(ctx, 'sessionQuery')
  /** @type {[string, string][]} */
  const tails = []
  for (let start = 0; start < ids.length; start += READS_AT_ONCE) {
    const reads = ids.slice(start, start + READS_AT_ONCE).map(async (id) => {
      const [last] = excerpt(messagesOf((await peekSession(ctx, query, id)).events).slice(-1), 'end', TAIL_CHARS)
      if (last) tails.push([id, last.text.replaceAll(/\s+/g, ' ')])
    })
    await Promise.allSettled(reads)
  }
  return Object.fromEntries(tails)
}
