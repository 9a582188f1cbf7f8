/** @import { Caller } from '../core/callers.js' */
/**
 * @typedef {object} Merge a merge result, as the daemon gives it
 * @property {string} state
 * @property {string} job_id
 * @property {string} worktree_id
 * @property {string} repo_root
 * @property {string} integration_branch
 * @property {string} [integrated_commit]
 * @property {string[]} [conflict_files]
 * @property {string} [integration_worktree]
 * @property {number} [queued_ahead]
 * @property {{ code: string, message: string }} [error]
 */

/** @param {Merge} merge */
const isUnderWay = ({ state }) => state === 'queued' || state === 'applying'

/** @param {string} repoKey @param {string} branch */
const queueKey = (repoKey, branch) => JSON.stringify([repoKey, branch])

/** The daemon runs a job as soon as it is enqueued, so `drain` only waits and reports. */
export class MergeQueue {
  #plugin
  /** For each queue, what was enqueued since its last drain, by worktree id. @type {Map<string, Map<string, Merge>>} */
  #undrained = new Map()

  /** @param {import('../core/tools.js').Plugin} plugin */
  constructor(plugin) {
    this.#plugin = plugin
  }

  /** @param {{ worktreeId: string, integrationBranch?: string, origin?: string, correlationId?: string }} request */
  async enqueue({ worktreeId, integrationBranch, origin, correlationId }) {
    const { daemon, callers } = this.#plugin
    const params = { worktree_id: worktreeId, integration_branch: integrationBranch, origin, correlation_id: correlationId }
    /** @type {Merge} */
    const merge = await daemon.request('worktree_merge', { ...params, wait: false, caller: await callers.ofPlugin() })
    const { job_id, state, repo_root, integration_branch } = merge
    const key = queueKey(repo_root, integration_branch)
    this.#undrained.set(key, (this.#undrained.get(key) ?? new Map()).set(worktreeId, merge))
    return { id: job_id, jobId: job_id, state, worktreeId, repoKey: repo_root, integrationBranch: integration_branch, origin, correlationId }
  }

  /** Waits until the enqueued jobs have ended or a conflict holds the branch. @param {string} repoKey @param {string} integrationBranch */
  async drain(repoKey, integrationBranch) {
    const key = queueKey(repoKey, integrationBranch)
    const enqueued = [...(this.#undrained.get(key)?.values() ?? [])]
    const caller = await this.#plugin.callers.ofPlugin()
    for (;;) {
      /** @type {{ jobs: Merge[] }} */
      const { jobs } = await this.#plugin.daemon.request('worktree_queue', { action: 'list', repo_path: repoKey, caller })
      const onBranch = jobs.filter((job) => job.integration_branch === integrationBranch)
      const ours = await Promise.all(enqueued.map((merge) => this.#latest(merge, onBranch, caller)))
      if (ours.some(isUnderWay) && !onBranch.some(({ state }) => state === 'conflicted')) {
        await this.#untilOneEnds(onBranch.filter(isUnderWay), caller)
        continue
      }
      if (!ours.some(isUnderWay)) this.#forget(key, enqueued)
      return outcomeOf(ours, onBranch)
    }
  }

  /** The list is capped, so a job may be missing from it. @param {Merge} merge @param {Merge[]} listed @param {Caller} caller @returns {Promise<Merge>} */
  async #latest(merge, listed, caller) {
    const row = listed.find(({ job_id }) => job_id === merge.job_id)
    return row ?? (isUnderWay(merge) ? this.#plugin.daemon.request('job_wait', { job_id: merge.job_id, caller }) : merge)
  }

  /** Any job ahead may end in a conflict, after which ours would wait for ever. @param {Merge[]} jobs @param {Caller} caller */
  async #untilOneEnds(jobs, caller) {
    const others = new AbortController()
    const waits = jobs.map(({ job_id }) => this.#plugin.daemon.request('job_wait', { job_id, caller }, others.signal))
    await Promise.race(waits).finally(() => others.abort())
  }

  /** Spares what was enqueued while the drain waited. @param {string} key @param {Merge[]} drained */
  #forget(key, drained) {
    const merges = this.#undrained.get(key)
    for (const merge of drained) if (merges?.get(merge.worktree_id) === merge) merges.delete(merge.worktree_id)
    if (merges?.size === 0) this.#undrained.delete(key)
  }
}

/** The worst outcome among `ours`. @param {Merge[]} ours @param {Merge[]} onBranch oldest first */
function outcomeOf(ours, onBranch) {
  const conflicted = ours.find(({ state }) => state === 'conflicted')
  if (conflicted) {
    return { state: 'conflicted', jobId: conflicted.job_id, conflictFiles: conflicted.conflict_files, integrationWorktree: conflicted.integration_worktree }
  }
  const failed = ours.find(({ state }) => state === 'failed' || state === 'cancelled')
  if (failed) {
    const error = failed.error ? `${failed.error.code}: ${failed.error.message}` : `cancelled: Job ${failed.job_id} was cancelled.`
    return { state: 'failed', jobId: failed.job_id, error }
  }
  const waiting = ours.find(isUnderWay)
  if (waiting) return { state: 'queued', jobId: waiting.job_id, queued_ahead: waiting.queued_ahead }
  // Earlier jobs count too: on a retry after `resolve`, the tasks have landed already and bring no changes.
  const landed = [...ours, ...onBranch].findLast((job) => job.state === 'succeeded' && ours.some(({ worktree_id }) => worktree_id === job.worktree_id))
  return landed ? { state: 'succeeded', integratedCommit: landed.integrated_commit } : { state: 'no_changes' }
}
