import { Connection, HOW_TO_INSTALL } from './connection.js'
import { messageOf, WorktreesError } from './errors.js'

/** @typedef {'changed' | 'exited'} DaemonEvent */
/** @typedef {{ version: string, protocol: number, worktree_root: string }} Greeting */

/** The host's start waits for the greeting, so a program that never gives one must not hold it for ever. */
const GREETING_TIMEOUT_MS = 60_000

/** The daemon as the plugin sees it: started on demand, and started again after it has died. */
export class Daemon {
  #options
  #stop = new AbortController()
  /** Aborts when the plugin is disposed or reloaded. */
  stopping = this.#stop.signal
  /** @type {{ connection: Connection, ready: Promise<Greeting> } | undefined} */
  #running
  /** @type {Record<DaemonEvent, Set<() => unknown>>} */
  #listeners = { changed: new Set(), exited: new Set() }

  /** @param {{ binary: () => string, config: object, protocol: number, warn: (text: string) => void }} options */
  constructor(options) {
    this.#options = options
  }

  /** Resolves once a daemon has accepted the configuration. After a failure the next call tries again. */
  async connect() {
    return this.#start().ready
  }

  /**
   * Rejects with a `WorktreesError`.
   * @param {string} method
   * @param {object} params
   * @param {AbortSignal} [signal]
   * @returns {Promise<any>}
   */
  async request(method, params, signal) {
    const { connection, ready } = this.#start()
    await ready
    return connection.request(method, params, signal)
  }

  /**
   * `changed`: tasks, jobs or leases changed, in any process. `exited`: a working daemon died.
   * @param {DaemonEvent} event
   * @param {() => unknown} listener
   * @returns {() => void} ends the subscription
   */
  on(event, listener) {
    this.#listeners[event].add(listener)
    return () => void this.#listeners[event].delete(listener)
  }

  async stop() {
    this.#stop.abort(new WorktreesError('daemon_stopped', 'The plugin was stopped or reloaded. Call again.'))
    await this.#running?.connection.close()
  }

  #start() {
    this.stopping.throwIfAborted()
    return (this.#running ??= this.#launch())
  }

  #launch() {
    const connection = new Connection(this.#options.binary(), (method) => {
      if (method === 'worktrees/changed') this.#emit('changed')
    })
    return { connection, ready: this.#initialize(connection) }
  }

  /** @param {Connection} connection */
  async #initialize(connection) {
    const { config, protocol } = this.#options
    const silence = 'The daemon did not answer within a minute. Check `daemonPath`, and run `dsh-worktrees doctor`.'
    const deadline = setTimeout(() => connection.fail('timeout', silence), GREETING_TIMEOUT_MS)
    try {
      /** @type {Greeting} */
      const greeting = await connection.request('initialize', { config, notify: true })
      if (greeting.protocol !== protocol) {
        const cause = `dsh-worktrees ${greeting.version} speaks protocol ${greeting.protocol} and this plugin speaks ${protocol}.`
        throw new WorktreesError('protocol_mismatch', `${cause} Install both from one version. ${HOW_TO_INSTALL}`)
      }
      void connection.closed.then(() => {
        this.#running = undefined
        if (!this.stopping.aborted) this.#emit('exited')
      })
      return greeting
    } catch (error) {
      await connection.close()
      this.#running = undefined
      throw error
    } finally {
      clearTimeout(deadline)
    }
  }

  /** A listener's failure stays here: an unhandled rejection would end the host. @param {DaemonEvent} event */
  #emit(event) {
    for (const listener of this.#listeners[event]) {
      Promise.resolve()
        .then(listener)
        .catch((error) => this.#options.warn(`a listener for "${event}" failed: ${messageOf(error)}`))
    }
  }
}
