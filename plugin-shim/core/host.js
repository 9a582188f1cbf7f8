// Everything that differs between dsh 0.1.0-rc.6 and 0.2. Each function tests for a feature, never for a version.

import { messageOf } from './errors.js'

/** @import { Agent, ChildRequest, ChildRun, Context, JobOutcome, Session } from './host-types.js' */

/** From 0.2 on, an agent can move away from the directory it started in. @param {Context} ctx @param {Session} session @returns {string} */
export const workingDirectory = (ctx, session) => ctx.get('workingDirectory')?.get(session) ?? session.header.cwd

/** @param {Session} session */
export const sessionEvents = (session) => session.snapshotEvents?.() ?? session.events

/** Before 0.2 the limit is a setting of the `subagent` tool alone, with this default. */
const STOCK_DEPTH_LIMIT = 3

/** The live configuration of each mounted instance of another plugin. @param {Context} ctx @param {string} plugin @returns {any[]} */
export const configsOf = (ctx, plugin) =>
  [...ctx.registry.values()].filter(({ name }) => name === plugin).flatMap(({ fibers }) => [...fibers].map(({ config }) => config ?? {}))

/** How deep the host's own `subagent` tool lets agents nest; the strictest, if presets differ. @param {Context} ctx @returns {number} */
export function depthLimit(ctx) {
  const limits = configsOf(ctx, 'tool-subagent')
    .filter(({ toolName, maxDepth }) => toolName === 'subagent' && typeof maxDepth === 'number')
    .map(({ maxDepth }) => maxDepth)
  if (limits.length > 0) return Math.min(...limits)
  return ctx.get('subagents').resolveMaxDepth?.() ?? STOCK_DEPTH_LIMIT
}

/** @param {Context} ctx @param {string} provider @param {ChildRequest} request @returns {Promise<ChildRun>} */
export async function startChild(ctx, provider, request) {
  const subagents = ctx.get('subagents')
  if (!subagents.startActivation) return subagents.start(provider, request)
  const { label, signal, ...rest } = request
  const run = await subagents.startActivation({ provider, label, signal, delivery: 'caller', request: rest })
  // An activation heeds its signal only while it starts.
  const stop = () => void Promise.resolve(run.dispose()).catch(() => {})
  if (signal.aborted) stop()
  signal.addEventListener('abort', stop, { once: true })
  return run
}

/** 0.2 sends no descriptor, and refuses a run that has the id of a live agent. @param {ChildRequest} request @param {Agent} child */
export const runId = ({ descriptor }, child) => (descriptor ? child.id : crypto.randomUUID())

/** The agent that `agents.create` is setting up. @param {Context} scope @param {Agent | undefined} given */
export const agentInSetup = (scope, given) => /** @type {Agent} */ (given ?? scope.agent)

/** The permission preset that 0.2 passes on to a child. @param {Agent} parent @returns {string | undefined} */
export function inheritedPreset({ ctx, session }) {
  if (!ctx.get('subagents').startActivation) return undefined
  const preset = ctx.get('permissionPresets')?.current(session)
  return ['auto', 'danger-full-access'].includes(preset) ? preset : undefined
}

/** The prompt section that a child's persona replaces. @param {Context} scope */
export function personaSection(scope) {
  const order = scope.get('systemPrompt').getSectionOrder?.('DEPLOYMENT_PERSONA_PREFIX')
  return order === undefined ? { name: 'deployment:persona', order: 0 } : { name: 'deployment:persona-prefix', order }
}

/** On 0.2 a stock child takes a `cwd`, but may write only where its parent may. @param {Context} ctx */
export const childKeepsWritableRoot = (ctx) => ctx.get('workingDirectory') !== undefined

/**
 * Starts a background job, whose end the host reports to `agent`. Throws if the host refuses it.
 * @param {Agent} agent
 * @param {{ kind: string, label: string, cancel: () => void, run: () => Promise<JobOutcome> }} job `run` must not reject
 * @returns {string} the job's id
 */
export function startJob(agent, { kind, label, cancel, run }) {
  const jobs = agent.ctx.get('jobs')
  if (!jobs) throw new Error('this profile has no background jobs')
  return jobs.start({
    kind,
    label,
    owner: jobs.onJobDone ? agent : agent.id,
    run: () => ({ cancel, done: run().then(({ text, ...outcome }) => ({ ...outcome, output: text, result: text })) }),
  })
}

/** The host keeps this module across reloads. */
let loadedBefore = false

/** Whether the plugin is being loaded as the host starts, and not into a running one. Ask once for each load. @param {Context} ctx */
export function isHostStarting(ctx) {
  let running = loadedBefore
  loadedBefore = true
  const unsubscribe = ctx.get('appReady')?.onReady(() => (running = true))
  unsubscribe?.()
  return !running
}

/** Earlier hosts stop when a plugin throws at start; 0.2 only warns, so it is asked to exit. @param {Context} ctx @param {unknown} error @returns {never} */
export function stopHostStart(ctx, error) {
  if (ctx.get('appReady')) {
    console.error(`dsh-worktrees: ${messageOf(error)}`)
    ctx.get('appExit')(1)
  }
  throw error
}

/**
 * A session's whole log. `readSession` throws on forks in 0.1.5, which has `observeSession`.
 * @param {any} query the `sessionQuery` service
 * @param {string} id
 * @returns {Promise<Pick<Session, 'header' | 'events'>>}
 */
export async function storedSession(query, id) {
  if (!query.observeSession) {
    const { session, events } = await query.readSession(id)
    return { header: session, events }
  }
  const observed = await query.observeSession(id)
  try {
    return { header: observed.header, events: [...observed.events] }
  } finally {
    observed[Symbol.dispose]()
  }
}

/**
 * A session's events, for reading many. rc.8's query service lists every stored session before each read.
 * @param {Context} ctx
 * @param {any} query
 * @param {string} id
 * @returns {Promise<Pick<Session, 'events'>>}
 */
export const peekSession = (ctx, query, id) => (query.observeSession ? undefined : ctx.get('sessionPersistence')?.inspect(id)) ?? storedSession(query, id)

/** What marks `seed` as a parent's history, in rc.8's words and in the later hosts'. @param {object[]} seed */
export const inheritedHistory = (seed) => ({ seed, inheritedEventCount: seed.length, meta: { seedLength: seed.length, isSeeded: true } })

/**
 * One finished turn that holds only `summary`. From log format 3 on, a log that does not open with
 * a system message cannot be loaded again.
 * @param {string} summary
 * @param {number} [format] the `version` in a session's header
 */
export function summaryHistory(summary, format = 0) {
  const step = { turn: 1, step: 1 }
  const user = { id: crypto.randomUUID(), role: 'user', content: [{ type: 'text', text: summary }], source: { kind: 'user' } }
  const source = format >= 4 ? { kind: 'system-prompt' } : { kind: 'plugin', plugin: 'worktrees' }
  const system = { id: crypto.randomUUID(), role: 'system', content: [], source }
  const message = { type: 'user/message', data: user, surfaceOp: 'append' }
  const opening = { type: 'system/message', data: { ...step, message: system }, surfaceOp: 'append' }
  const turn = format >= 3 ? [{ type: 'step/start', data: step }, opening, message, { type: 'step/end', data: step }] : [message]
  const events = [{ type: 'turn/start', data: { turn: 1 } }, ...turn, { type: 'turn/end', data: { turn: 1, reason: { kind: 'completed' } } }]
  return { seed: events.map((event, seq) => ({ ...event, seq, time: Date.now() })) }
}

/** From 0.2 on, a fork inherits its source's moves with the history. @param {Context} ctx @param {Agent} agent @param {string} cwd */
export const moveAgent = (ctx, agent, cwd) => ctx.get('workingDirectory')?.set(agent, cwd)

/**
 * Serves `endpoints` behind the host's checks of origin and login: under `/channel` on rc.8, under `/api/channel` later.
 * @param {Context} ctx
 * @param {string} channel
 * @param {string[]} endpoints
 * @param {(endpoint: string, payload: unknown, signal: AbortSignal) => Promise<object>} answer
 */
export function serveChannel(ctx, channel, endpoints, answer) {
  const connection = ctx.get('connection')
  /** @type {typeof answer} */
  const resultOf = async (...request) => ({ ok: true, value: await answer(...request) })
  if (!connection.fetch?.register) return void connection.rpc.handle(`/${channel}`, resultOf, { authority: 'loopback' })
  for (const endpoint of endpoints) {
    /** @param {Request} request */
    const fetch = async (request) => {
      const envelope = /** @type {{ rpcId: string, payload: unknown } | null} */ (await request.json().catch(() => null))
      if (!envelope) return new Response('The body must be a JSON request.', { status: 400 })
      return Response.json({ type: 'server-response', rpcId: envelope.rpcId, result: await resultOf(endpoint, envelope.payload, request.signal) })
    }
    connection.fetch.register({ path: `/api/${channel}/${endpoint}`, methods: ['POST'], requestBody: 'buffered', fetch })
  }
}
