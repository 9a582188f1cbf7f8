import { hasCode, messageOf } from './errors.js'
import { startJob } from './host.js'

/** @import { Agent, JobOutcome } from './host-types.js' */
/** @typedef {{ job_id: string, worktree_id: string, state: string, text: string }} MergeResult */

/** The host allows an agent ten background jobs. Most must stay free, for the child that resolves a conflict among others. */
const WATCHED_AT_ONCE = 4
const RESTARTS_SURVIVED = 3

/** Tells an agent, through the host's job notifications, how each merge ended that it was told is `queued`. */
export class MergeNotices {
  #plugin
  /** By job id. @type {WeakMap<Agent, { watched: Set<string>, waiting: Map<string, MergeResult> }>} */
  #byAgent = new WeakMap()

  /** @param {import('./tools.js').Plugin} plugin */
  constructor(plugin) {
    this.#plugin = plugin
  }

  /** Gives `merge` back with a line on what to expect. @param {Agent} agent @param {MergeResult} merge */
  follow(agent, merge) {
    const merges = this.#byAgent.get(agent) ?? { watched: new Set(), waiting: new Map() }
    this.#byAgent.set(agent, merges)
    if (!merges.watched.has(merge.job_id)) merges.waiting.set(merge.job_id, merge)
    let note = 'A background job will notify you of the outcome; do not poll.'
    try {
      this.#watchWaiting(agent, merges)
    } catch (error) {
      // A running watch takes up the waiting merges when it ends.
      if (merges.watched.size === 0) note = `You will not be notified (${messageOf(error)}). See worktree_queue for the outcome.`
    }
    return { ...merge, text: `${merge.text}\n${note}` }
  }

  /** @param {Agent} agent @param {{ watched: Set<string>, waiting: Map<string, MergeResult> }} merges */
  #watchWaiting(agent, merges) {
    for (const [jobId, merge] of merges.waiting) {
      if (merges.watched.size >= WATCHED_AT_ONCE) return
      const watch = new AbortController()
      const takeUpNext = () => {
        merges.watched.delete(jobId)
        try {
          this.#watchWaiting(agent, merges)
        } catch (error) {
          this.#plugin.ctx.logger.warn(`dsh-worktrees: cannot watch a queued merge: ${messageOf(error)}`)
        }
      }
      startJob(agent, {
        kind: 'merge',
        label: `job ${jobId} of worktree ${merge.worktree_id}`,
        cancel: () => watch.abort(),
        // The host frees the job's place only after the outcome has settled.
        run: () => this.#outcome(agent, jobId, watch.signal).finally(() => setImmediate(takeUpNext)),
      })
      merges.waiting.delete(jobId)
      merges.watched.add(jobId)
    }
  }

  /** @param {Agent} agent @param {string} jobId @param {AbortSignal} signal @returns {Promise<JobOutcome>} */
  async #outcome(agent, jobId, signal) {
    const { daemon, callers } = this.#plugin
    for (let restarts = 0; ; restarts++) {
      try {
        /** @type {MergeResult} */
        const { state, text } = await daemon.request('job_wait', { job_id: jobId, caller: await callers.ofAgent(agent) }, signal)
        return { status: state === 'failed' ? 'failed' : 'completed', detail: `merge ${state}`, text }
      } catch (error) {
        if (hasCode(error, 'daemon_exited') && restarts < RESTARTS_SURVIVED) continue
        const text = `No longer watching job ${jobId}, which itself goes on (${messageOf(error)}). See worktree_queue for its outcome.`
        return { status: signal.aborted ? 'killed' : 'failed', detail: 'outcome unknown', text }
      }
    }
  }
}
