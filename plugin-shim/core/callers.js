import { WorktreesError } from './errors.js'
import { workingDirectory } from './host.js'
import { SandboxWrappers } from './sandbox.js'

/** @import { Agent, Context, Execution } from './host-types.js' */
/**
 * @typedef {object} Caller who is asking, for the daemon's gate and sandbox
 * @property {string} session_id
 * @property {string} cwd
 * @property {string} [start_dir] where the session began, if the agent has moved: moving must not widen the gate
 * @property {string[]} workspaces
 * @property {boolean} read_only
 * @property {import('./sandbox.js').Wrapper} [sandbox]
 */

/** @param {Execution} execution */
export function agentOf({ agent, name }) {
  if (!agent) throw new WorktreesError('no_session', `${name} needs a calling agent. Call it from a session.`)
  return agent
}

/** Builds `caller` from what the host knows, never from a tool's arguments. */
export class Callers {
  #ctx
  #wrappers

  /** @param {Context} ctx */
  constructor(ctx) {
    this.#ctx = ctx
    this.#wrappers = new SandboxWrappers(ctx)
  }

  /** @param {Agent} agent @returns {Promise<Caller>} */
  async ofAgent({ session }) {
    const mode = this.#ctx.get('sandboxPolicy')?.resolve({ session }).mode
    const caller = await this.#describe(session.header.id, workingDirectory(this.#ctx, session), mode)
    return caller.cwd === session.header.cwd ? caller : { ...caller, start_dir: session.header.cwd }
  }

  /** Another plugin: it acts as the agent whose turn called it, or else with the host's own directory and default mode. */
  ofPlugin() {
    const agent = this.#ctx.get('agents')?.currentInitiator()
    return agent ? this.ofAgent(agent) : this.#describe('host', process.cwd(), this.#ctx.get('sandboxPolicy')?.resolve().mode)
  }

  /**
   * A person in the browser. They may always write, but commands run code that agents wrote, so those stay confined.
   * @param {string} sessionId
   * @param {string} cwd a directory that the host vouches for, such as a registered workspace: the gate admits it
   */
  ofPerson(sessionId, cwd) {
    const mode = this.#ctx.get('sandboxPolicy')?.resolve().mode
    return this.#describe(sessionId, cwd, mode === 'read-only' ? 'workspace-write' : mode)
  }

  /** @param {string} sessionId @param {string} cwd @param {string | undefined} mode @returns {Promise<Caller>} */
  async #describe(sessionId, cwd, mode) {
    /** @type {{ path: string }[]} */
    const workspaces = this.#ctx.get('workspaceRegistry')?.list() ?? []
    return {
      session_id: sessionId,
      cwd,
      workspaces: workspaces.map(({ path }) => path),
      read_only: mode === 'read-only',
      sandbox: await this.#wrappers.forMode(mode),
    }
  }
}
