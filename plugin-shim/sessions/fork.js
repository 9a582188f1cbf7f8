import { randomUUID } from 'node:crypto'
import { messageOf, WorktreesError } from '../core/errors.js'
import { inheritedHistory, moveAgent, summaryHistory } from '../core/host.js'
import { loadSession, requireService } from './history.js'

/** @import { Agent, Context, SessionEvent } from '../core/host-types.js' */
/** @import { Ask } from '../projects/workspaces.js' */

/**
 * Starts a session from another's history or from a summary. The host's own `sessions.fork` will not do:
 * it needs a live source, keeps its directory, and gives a session that cannot be prompted until a restart.
 * @param {Context} ctx
 * @param {Ask} ask
 * @param {object} args the arguments of `session_fork`
 * @param {string} [title] by default the source's, marked as a fork
 */
export async function forkSession(ctx, ask, args, title) {
  const plan = await ask('session_fork', args)
  const source = await loadSession(ctx, plan.sourceSessionId)
  const id = plan.newSessionId ?? `session-${randomUUID()}`
  if (plan.newSessionId) await refuseTakenId(ctx, id)

  const cwd = plan.cwd ?? source.header.cwd
  const kept = plan.mode === 'full' ? finishedTurns(source.events, plan.boundary) : undefined
  const history = kept ? inheritedHistory(kept) : summaryHistory(plan.summary, source.header.version)
  const agent = await startAgent(ctx, id, history, { cwd, parentSession: source.header.id }, presetOf(source))

  /** @type {string[]} */
  const problems = []
  /** The fork exists by now, so a failure is reported beside it. @param {() => unknown} step */
  const attempt = (step) => Promise.resolve().then(step).catch((error) => void problems.push(messageOf(error)))
  if (plan.cwd) await attempt(() => moveAgent(ctx, agent, cwd))
  const name = title ?? (source.title && `${source.title} (fork)`)
  if (name) await attempt(() => requireService(ctx, 'sessionTitle').rename(agent.session, name))
  await attempt(() => requireService(ctx, 'sessions').flush(agent.session))
  await attempt(() => joinWorkspace(ctx, id, cwd, Boolean(plan.cwd)))
  return ask('session_forked', { session_id: id, source: source.header.id, mode: plan.mode, cwd, boundary: kept?.at(-1)?.seq, problems })
}

/** @param {Context} ctx @param {string} id */
async function refuseTakenId(ctx, id) {
  const taken = await requireService(ctx, 'sessionQuery').filterSessions([{ kind: 'id', values: [id] }])
  if (taken.length > 0) throw new WorktreesError('session_exists', `Session ${id} exists. Choose another newSessionId, or leave it out.`)
}

/**
 * The events through the end of the turn that holds `boundary`: the host refuses half a turn.
 * @param {SessionEvent[]} events
 * @param {number | null} boundary
 */
function finishedTurns(events, boundary) {
  const ends = events.filter(({ type }) => type === 'turn/end')
  const last = ends.at(-1)
  if (!last) throw new WorktreesError('no_finished_turn', 'The session has no finished turn yet. Wait for one, or use mode "focus" with a summary.')
  const end = boundary === null ? last : ends.find(({ seq }) => seq >= boundary)
  if (!end) throw new WorktreesError('invalid_params', `boundary ${boundary} is past the last finished turn, which ends at ${last.seq}. Lower it, or leave it out.`)
  return events.slice(0, events.indexOf(end) + 1)
}

/** The history's tool calls were made under this preset. @param {{ header: { agentPreset?: string }, events: SessionEvent[] }} source */
const presetOf = ({ header, events }) => events.findLast(({ type }) => type === 'agent-preset/selected')?.data.agentPreset ?? header.agentPreset

/**
 * @param {Context} ctx
 * @param {string} sessionId
 * @param {{ seed: object[], meta?: object }} history
 * @param {object} meta
 * @param {string | undefined} presetId
 * @returns {Promise<Agent>}
 */
async function startAgent(ctx, sessionId, history, meta, presetId) {
  const presets = ctx.get('agentPresets')
  const agentPreset = (await presets?.resolve(presetId))?.id
  const { provider, model } = requireService(ctx, 'agentDefaultModel').currentSelection()
  // Owned by the root, so that reloading the plugin does not end the fork's turn.
  const { agent } = await requireService(ctx.root, 'agents').create({
    ...history,
    sessionId,
    meta: { ...history.meta, ...meta, ...(agentPreset && { agentPreset }) },
    agentOptions: { provider, model },
    setup: async (/** @type {Context} */ scope) => void (await presets?.mount(scope, agentPreset)),
  })
  // Later hosts would run the prompts that the source had queued by then.
  agent.inbox.clear()
  return agent
}

/**
 * A workspace widens the gate, so only a directory that has passed it becomes one.
 * @param {Context} ctx @param {string} id @param {string} cwd @param {boolean} passedGate
 */
async function joinWorkspace(ctx, id, cwd, passedGate) {
  const registry = ctx.get('workspaceRegistry')
  const workspace = await (passedGate ? registry?.create(cwd) : registry?.resolveByPath(cwd))
  await workspace?.attachSession(id)
}
