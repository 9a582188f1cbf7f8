import { agentOf } from '../core/callers.js'
import { messageOf, WorktreesError } from '../core/errors.js'
import { depthLimit, startChild, startJob } from '../core/host.js'
import { registerTool } from '../core/tools.js'
import { readArguments } from './arguments.js'
import { childDepth, startChildIn } from './child.js'
import { denyUselessCwd } from './cwd-guard.js'
import { acquireLease } from './lease.js'
import { afterScene, briefing, editsLeftBehind, GUIDE, TOOL } from './wording.js'

/** @import { Caller } from '../core/callers.js' */
/** @import { Agent, ChildResult, Execution, JobOutcome } from '../core/host-types.js' */
/** @import { Plugin } from '../core/tools.js' */
/** @import { Arguments } from './arguments.js' */
/** @typedef {{ parent: Agent, caller: Caller, args: Arguments, lease: import('./lease.js').Lease }} Delegation */

const PROVIDER = 'worktree'

/** @param {Plugin} plugin */
export function mountSubagentTool(plugin) {
  if (!plugin.settings.register[TOOL.switch]) return
  plugin.ctx.inject(['tools', 'subagents', 'agents', 'systemPrompt'], (ctx) => {
    ctx.get('subagents').registerProvider({
      name: PROVIDER,
      inheritsParentContext: false,
      capabilities: { depthLimit: true, outputSchema: false, toolFilter: false, persona: false },
      start: startChildIn,
    })
    ctx.get('systemPrompt').section({ name: `tool:${TOOL.name}`, order: 150, text: GUIDE })
    registerTool({ ...plugin, ctx }, TOOL, (args, execution) => delegate(plugin, readArguments(args), execution))
    denyUselessCwd({ ...plugin, ctx })
  })
}

/** @param {Plugin} plugin @param {Arguments} args @param {Execution} execution */
async function delegate(plugin, args, execution) {
  const parent = agentOf(execution)
  // Checked first, so that a refusal leaves no worktree behind.
  childDepth(parent, depthLimit(plugin.ctx))
  const caller = await plugin.callers.ofAgent(parent)
  const { target, notes } = await findTarget(plugin, args, caller, execution.signal)
  const lease = await acquireLease(plugin, target, caller)
  const { worktree_id, path } = lease.place
  const delegation = { parent, caller, args, lease }

  const { text, ...outcome } = args.run_in_background
    ? await runInBackground(plugin, delegation)
    : await runChild(plugin, delegation, execution.signal)
  return { ...outcome, worktree_id, path, text: [text, ...notes].join('\n') }
}

/** Makes the worktree, if the call asks for a new one. @param {Plugin} plugin @param {Arguments} args @param {Caller} caller @param {AbortSignal} signal */
async function findTarget({ daemon }, { task, worktree_id, job_id, base_ref, carry_changes, repo_path }, caller, signal) {
  if (job_id !== undefined) return { target: { job_id }, notes: [] }
  if (worktree_id !== undefined) return { target: { worktree_id }, notes: [] }
  /** @type {[{ id: string, notes: string[] }, any]} */
  const [created, uncommitted] = await Promise.all([
    daemon.request('worktree_create', { task, base_ref, carry_changes, repo_path, caller }, signal),
    // Only a warning depends on this, so its failure must not lose the new worktree.
    carry_changes ? undefined : daemon.request('checkout_changes', { repo_path, caller }, signal).catch(() => undefined),
  ])
  // The daemon's general note on carry_changes gives way to one that names the files, if there are any.
  const notes = uncommitted ? created.notes.filter((note) => !note.includes('carry_changes')) : created.notes
  if (uncommitted?.changes_total > 0) notes.push(editsLeftBehind(uncommitted))
  return { target: { worktree_id: created.id }, notes }
}

/** @param {Plugin} plugin @param {Delegation} delegation */
async function runInBackground(plugin, delegation) {
  const { parent, lease } = delegation
  const { task, worktree_id } = lease.place
  const kill = new AbortController()
  /** @returns {Promise<JobOutcome>} */
  const run = () =>
    runChild(plugin, delegation, kill.signal).then(
      ({ text }) => ({ status: 'completed', detail: `worktree_id ${worktree_id}`, text }),
      (error) => ({ status: kill.signal.aborted ? 'killed' : 'failed', text: messageOf(error) }),
    )
  try {
    const id = startJob(parent, { kind: 'subagent', label: `task ${JSON.stringify(task)}`, cancel: () => kill.abort(), run })
    return { background_job_id: id, text: `Started background job ${id}. You are notified when it ends.\nworktree_id: ${worktree_id}` }
  } catch (error) {
    await lease.release()
    throw childFailure(delegation, `could not start in the background (${messageOf(error)})`)
  }
}

/** Runs the child to its end and gives up the lease. @param {Plugin} plugin @param {Delegation} delegation @param {AbortSignal} signal */
async function runChild(plugin, delegation, signal) {
  const { caller, args, lease } = delegation
  const { worktree_id } = lease.place
  const { output, stopReason, diagnostic } = await childResult(plugin, delegation, signal).finally(lease.release)
  const answer = output.flatMap(({ type, text }) => (type === 'text' ? [text] : [])).join('')
  if (stopReason !== 'completed') {
    const cause = lease.lost.aborted ? messageOf(lease.lost.reason) : (diagnostic ?? stopReason)
    throw childFailure(delegation, `did not finish (${cause})`, answer)
  }
  if (args.job_id !== undefined) {
    return { answer, text: `${answer}\n\nworktree_id: ${worktree_id}\n${afterScene(args.job_id)}` }
  }
  // The answer is worth more than the status, so a failure here only replaces the status.
  const status = await plugin.daemon.request('worktree_status', { worktree_id, caller }).catch((error) => ({ text: messageOf(error) }))
  return { answer, status, text: `${answer}\n\nworktree_id: ${worktree_id}\n${status.text}` }
}

/** @param {Plugin} plugin @param {Delegation} delegation @param {AbortSignal} signal @returns {Promise<ChildResult>} */
async function childResult({ ctx }, { parent, args, lease }, signal) {
  const { place, childId, lost } = lease
  try {
    const run = await startChild(ctx, PROVIDER, {
      parent,
      childId,
      cwd: place.path,
      label: place.task,
      signal: AbortSignal.any([signal, lost]),
      prompt: [{ type: 'text', text: `${briefing(place, { isScene: args.job_id !== undefined })}\n\n${args.prompt}` }],
    })
    return await run.result.finally(() => run.dispose())
  } catch (error) {
    return { output: [], stopReason: 'error', diagnostic: messageOf(error) }
  }
}

/** @param {Delegation} delegation @param {string} what @param {string} [lastWords] */
function childFailure({ args, lease }, what, lastWords) {
  const again = args.job_id === undefined ? `worktree_id ${lease.place.worktree_id}` : `job_id ${args.job_id}`
  const reason = `The child ${what}. Any edits are kept in ${lease.place.path}; call again with ${again} to go on.`
  return new WorktreesError('child_failed', lastWords ? `${reason}\nIts last words: ${lastWords}` : reason)
}
