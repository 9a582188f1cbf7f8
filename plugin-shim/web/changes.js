import { randomUUID } from 'node:crypto'

/** Carries the daemon's notifications to the browser. The host's transport has no push, so a request waits for one. */
export class Changes {
  /** Random, so that a page notices a restarted host too. */
  #revision = randomUUID()
  /** @type {Set<() => void>} */
  #waiting = new Set()
  #closed = false

  announce() {
    this.#revision = randomUUID()
    for (const wake of this.#waiting) wake()
  }

  /** A request that still arrives during a reload must not wait here, where nothing will wake it. */
  close() {
    this.#closed = true
    this.announce()
  }

  /**
   * Resolves with the current revision as soon as it differs from `known`, or the page stops listening.
   * @param {unknown} known
   * @param {AbortSignal} signal
   */
  async after(known, signal) {
    if (known === this.#revision && !signal.aborted && !this.#closed) {
      const { promise, resolve } = /** @type {PromiseWithResolvers<void>} */ (Promise.withResolvers())
      const wake = () => resolve()
      this.#waiting.add(wake)
      signal.addEventListener('abort', wake, { once: true })
      await promise
      this.#waiting.delete(wake)
    }
    return this.#revision
  }
}
