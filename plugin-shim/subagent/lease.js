import { randomUUID } from 'node:crypto'

/** @import { Caller } from '../core/callers.js' */
/**
 * @typedef {object} Place the directory that a child works in
 * @property {string} lease_id
 * @property {string} path
 * @property {string} worktree_id
 * @property {string} task
 * @property {string} branch
 * @property {string} integration_branch
 * @property {string[]} conflict_files
 *
 * @typedef {object} Lease
 * @property {Place} place
 * @property {string} childId the session id that the child must get
 * @property {AbortSignal} lost aborts when the directory is no longer protected, so the child must stop
 * @property {() => Promise<void>} release never rejects
 */

/**
 * Keeps every process from merging or removing a directory while a child works there.
 * @param {import('../core/tools.js').Plugin} plugin
 * @param {{ worktree_id: string } | { job_id: string }} target
 * @param {Caller} caller
 * @returns {Promise<Lease>}
 */
export async function acquireLease({ daemon }, target, caller) {
  const childId = randomUUID()
  const lost = new AbortController()
  /** @returns {Promise<Place>} */
  const acquire = () => daemon.request('lease_acquire', { ...target, holder: childId, caller })
  let held = acquire()
  const place = await held

  // A lease ends with the daemon that holds it.
  const stopRenewing = daemon.on('exited', () => {
    held = acquire()
    held.catch((error) => lost.abort(error))
  })

  async function release() {
    stopRenewing()
    // This fails only if the daemon is gone, and the lease with it.
    await held.then(({ lease_id }) => daemon.request('lease_release', { lease_id, caller })).catch(() => {})
  }
  return { place, childId, release, lost: AbortSignal.any([lost.signal, daemon.stopping]) }
}
