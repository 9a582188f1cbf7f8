import { spawn } from 'node:child_process'
import { createInterface } from 'node:readline'
import { encodeLine } from './encode.js'
import { messageOf, WorktreesError } from './errors.js'

/** The host cuts a disposal off after five seconds, so a stuck daemon is killed just before that. */
const EXIT_GRACE_MS = 4500
const STDERR_KEPT = 2000

export const HOW_TO_INSTALL =
  'Run `make install` or `cargo install --path .` in a dsh-worktrees checkout, ' +
  "or set `daemonPath` in the plugin's configuration."

/** JSON-RPC with one `dsh-worktrees serve` process. */
export class Connection {
  #child
  #lastId = 0
  #stderr = ''
  /** @type {Map<number, PromiseWithResolvers<any>>} */
  #pending = new Map()
  /** @type {WorktreesError | undefined} */
  #failure

  /**
   * @param {string} binary
   * @param {(method: string) => void} onNotification
   */
  constructor(binary, onNotification) {
    // In its own process group, so that Ctrl-C reaches the host alone and a merge is not cut short.
    const child = spawn(binary, ['serve'], { detached: true })
    this.#child = child
    // A broken pipe means that the process has ended, which `close` reports.
    child.stdin.on('error', () => {})
    child.stderr.setEncoding('utf8').on('data', (text) => {
      this.#stderr = (this.#stderr + text).slice(-STDERR_KEPT)
    })
    createInterface({ input: child.stdout }).on('line', (line) => this.#receive(line, onNotification))
    child.on('error', (error) => {
      this.fail('daemon_missing', `Cannot run ${binary} (${error.message}). ${HOW_TO_INSTALL}`)
    })
    /** Resolves when the process has ended, for whatever reason. @type {Promise<void>} */
    this.closed = new Promise((resolve) => {
      child.on('close', (status, signal) => {
        const nextStep = 'The next call starts it again; check worktree_list before you repeat a change.'
        this.fail('daemon_exited', `The daemon ended (${signal ?? `status ${status}`}). ${nextStep}\n${this.#stderr}`.trim())
        resolve()
      })
    })
  }

  /**
   * An abort asks the daemon to cancel; the request still ends with the daemon's answer.
   * @param {string} method
   * @param {object} params
   * @param {AbortSignal} [signal]
   * @returns {Promise<any>}
   */
  async request(method, params, signal) {
    if (this.#failure) throw this.#failure
    if (signal?.aborted) throw new WorktreesError('cancelled', 'The call was cancelled before it began.')
    const id = ++this.#lastId
    const reply = Promise.withResolvers()
    const cancel = () => this.#send({ method: '$/cancel', params: { id } })
    this.#send({ id, method, params })
    this.#pending.set(id, reply)
    signal?.addEventListener('abort', cancel, { once: true })
    try {
      return await reply.promise
    } finally {
      signal?.removeEventListener('abort', cancel)
      this.#pending.delete(id)
    }
  }

  /** Rejects every request, now and later; the first cause stands. @param {string} code @param {string} reason */
  fail(code, reason) {
    this.#failure ??= new WorktreesError(code, reason)
    for (const { reject } of this.#pending.values()) reject(this.#failure)
  }

  async close() {
    this.#child.stdin.end()
    const deadline = setTimeout(() => this.#child.kill('SIGKILL'), EXIT_GRACE_MS)
    await this.closed
    clearTimeout(deadline)
  }

  /** @param {object} message */
  #send(message) {
    this.#child.stdin.write(encodeLine(message))
  }

  /** @param {string} line @param {(method: string) => void} onNotification */
  #receive(line, onNotification) {
    try {
      const { id, method, result, error } = JSON.parse(line)
      if (method) onNotification(method)
      else if (error) this.#pending.get(id)?.reject(new WorktreesError(error.data.code, error.message, error.data))
      else this.#pending.get(id)?.resolve(result)
    } catch (error) {
      this.fail('protocol_mismatch', `The daemon's answer is unreadable (${messageOf(error)}). ${HOW_TO_INSTALL}`)
      void this.close()
    }
  }
}
