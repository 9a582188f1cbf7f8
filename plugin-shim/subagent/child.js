// Starts a child agent whose session, and so whose sandbox, is rooted in a directory of our choice. No stock provider can.
import { randomUUID } from 'node:crypto'
import { WorktreesError } from '../core/errors.js'
import { agentInSetup, inheritedPreset, personaSection, runId, sessionEvents } from '../core/host.js'
import { collectStructuredOutput } from './structured-output.js'

/** @import { Agent, ChildRequest, ChildResult, Context } from '../core/host-types.js' */

/** By the reason that ended the child's turn; any other is an error. @type {Record<string, string | undefined>} */
const STOP_REASONS = { completed: 'completed', aborted: 'aborted', 'max-tokens': 'max-tokens', blocked: 'refusal' }

/** The depth of a child of `parent`. @param {Agent} parent @param {number} [limit] */
export function childDepth({ session, options }, limit = Infinity) {
  const depth = Math.max(session.header.delegationDepth ?? 0, options.subagentDepth ?? 0) + 1
  if (depth > limit) throw new WorktreesError('depth_limit', `A child would be at depth ${depth}, and the limit is ${limit}. Do the work yourself.`)
  return depth
}

/** A subagent provider's `start`. @param {ChildRequest} request */
export async function startChildIn(request) {
  const { parent, signal, cwd } = request
  const depth = childDepth(parent, request.maxDepth)
  const agentPreset = parent.ctx.get('agentPresets')?.composedPreset(parent.ctx)
  /** @type {(() => unknown) | undefined} */
  let structuredOutput
  const handle = await parent.ctx.get('agents').create({
    sessionId: request.childId,
    parentAgent: parent,
    signal,
    meta: { cwd, parentSession: parent.id, origin: 'subagent', delegationDepth: depth, ...(agentPreset && { agentPreset }) },
    agentOptions: { ...modelOptions(request), subagentDepth: depth },
    /** @param {Context} scope @param {Agent} [given] */
    setup(scope, given) {
      const child = agentInSetup(scope, given)
      inheritPermissions(child, parent)
      compose(scope, child, request)
      if (request.outputSchema) structuredOutput = collectStructuredOutput(scope, request.outputSchema)
    },
  })
  /** @type {Agent} */
  const child = handle.agent
  const result = runTurn(child, request).then((outcome) => {
    const structured = structuredOutput?.()
    return structured === undefined ? outcome : { ...outcome, structured }
  })
  return { id: runId(request, child), localAgent: child, result, dispose: () => handle.dispose() }
}

/** `parent.options` goes stale when the user switches model; its last request does not. @param {ChildRequest} request */
function modelOptions({ parent, agentOptions }) {
  const { provider, model, reasoningEffort } = { ...parent.options, ...parent.session.requestHeader()?.config }
  const { maxTokens } = parent.options
  const effort = agentOptions?.model || agentOptions?.provider ? undefined : reasoningEffort
  return { provider, model, ...(maxTokens && { maxTokens }), ...(effort && { reasoningEffort: effort }), ...agentOptions }
}

/** @param {Agent} child @param {Agent} parent */
function inheritPermissions({ session }, parent) {
  const mode = parent.ctx.get('sandboxPolicy')?.overrideOf(parent.session)
  const preset = inheritedPreset(parent)
  if (mode) session.append('sandbox/mode', { mode, source: 'delegation' })
  if (parent.ctx.get('approval')) session.append('approval/policy', { policy: 'never', source: 'delegation' })
  if (preset) session.append('permission/preset', { preset })
}

/** @param {Context} scope @param {Agent} child @param {ChildRequest} request */
function compose(scope, child, { parent, persona, toolFilter, descriptor }) {
  // In the web profile the built-in tools come from the preset.
  scope.get('agentPresets')?.composeFrom(scope, parent.ctx)
  if (persona) scope.get('systemPrompt').section({ ...personaSection(scope), text: persona })
  if (toolFilter) scope.tools.restrict(toolFilter)
  if (!descriptor) return
  // The host lists a child by this event, which must lie inside its first turn.
  const stopListening = scope.on('agent/pre-step', (_step, next) => {
    stopListening()
    child.session.append('subagent/descriptor', descriptor)
    return next()
  })
}

/** @param {Agent} child @param {ChildRequest} request @returns {Promise<ChildResult>} */
async function runTurn(child, { prompt, signal }) {
  if (signal.aborted) return { output: [], stopReason: 'aborted' }
  const cancel = () => child.cancel({ kind: 'parent' })
  signal.addEventListener('abort', cancel, { once: true })
  try {
    child.followup({ id: randomUUID(), role: 'user', content: prompt, source: { kind: 'user' } })
    await child.whenIdle()
  } finally {
    signal.removeEventListener('abort', cancel)
  }
  const events = sessionEvents(child.session)
  const reason = events.findLast(({ type }) => type === 'turn/end')?.data.reason
  const answer = events.findLast(({ type, data }) => type === 'assistant/message' && data.message.content.length > 0)
  return {
    output: answer?.data.message.content ?? [],
    stopReason: STOP_REASONS[reason?.kind] ?? (signal.aborted ? 'aborted' : 'error'),
    ...(reason?.error?.message && { diagnostic: reason.error.message }),
  }
}
