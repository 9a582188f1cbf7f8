import { randomUUID } from 'node:crypto'
import { messageOf } from './errors.js'

/** @import { Context } from './host-types.js' */
/** @typedef {{ argv: string[], root: string }} Wrapper what goes in front of a command; `root` stands for its checkout */

/** It must not exist: the host resolves links in a root that does, and the daemon could not find it in `argv`. */
const PLACEHOLDER_ROOT = `/dsh-worktrees-checkout-${randomUUID()}`
const COMMAND = 'dsh-worktrees-command'

/** Gives the daemon the host's own sandbox, so that commands get no more rights than the session has. */
export class SandboxWrappers {
  #ctx
  /** @type {Map<string, Wrapper>} */
  #byMode = new Map()

  /** @param {Context} ctx */
  constructor(ctx) {
    this.#ctx = ctx
    ctx.inject(['sandbox'], (scope) => scope.effect(() => () => this.#byMode.clear()))
  }

  /** @param {string | undefined} mode undefined on a host with no sandbox policy @returns {Promise<Wrapper | undefined>} */
  async forMode(mode) {
    if (mode === undefined || mode === 'danger-full-access') return undefined
    try {
      const wrapper = this.#byMode.get(mode) ?? (await this.#confine(mode))
      this.#byMode.set(mode, wrapper)
      return wrapper
    } catch (error) {
      return refusingWrapper(mode, messageOf(error))
    }
  }

  /** @param {string} mode */
  async #confine(mode) {
    const sandbox = this.#ctx.get('sandbox')
    if (!sandbox) throw new Error('this profile has no sandbox service')
    /** @type {{ argv: string[] }} */
    const { argv } = await sandbox.confine([COMMAND], { mode, workspaceRoot: PLACEHOLDER_ROOT })
    if (argv.at(-1) !== COMMAND) throw new Error("this host's sandbox does not work as a prefix to a command")
    return { argv: argv.slice(0, -1), root: PLACEHOLDER_ROOT }
  }
}

/** Runs nothing and says why. Git work that needs no command goes on. @param {string} mode @param {string} cause */
function refusingWrapper(mode, cause) {
  const refusal =
    `dsh-worktrees did not run this command: the session is confined (${mode}), but no sandbox works here (${cause}). ` +
    "Install bubblewrap, or set `sandbox = false` for this repository in the plugin's configuration."
  return { argv: ['sh', '-c', 'printf "%s\\n" "$0" >&2; exit 126', refusal], root: PLACEHOLDER_ROOT }
}
