import { WorktreesError } from '../core/errors.js'
import { startChildIn } from '../subagent/child.js'
import { acquireLease } from '../subagent/lease.js'
import { briefing } from '../subagent/wording.js'

/** @import { Caller } from '../core/callers.js' */
/** @import { ChildRequest } from '../core/host-types.js' */
/** @typedef {{ inheritsParentContext: boolean, start?: (request: ChildRequest) => Promise<unknown> }} Provider */

/** The providers that the orchestrator can name. */
const STOCK_PROVIDERS = ['spawn', 'fork']

/**
 * The orchestrator passes a worktree as `cwd` to a stock provider, which drops it, so the agent would edit the main
 * checkout. The host has no hook before a start. So, from the first worktree that the service hands out until the
 * plugin is disposed, those providers' `start` is wrapped. Any request for another directory goes through untouched.
 */
export class ChildRouter {
  #plugin
  /** By path. @type {Map<string, { worktree_id: string, caller: Caller }>} */
  #worktrees = new Map()
  /** @type {WeakSet<Provider>} */
  #wrapped = new WeakSet()

  /** @param {import('../core/tools.js').Plugin} plugin */
  constructor(plugin) {
    this.#plugin = plugin
  }

  /** Throws if a child asked for in `path` could not be caught. @param {string} path @param {string} id @param {Caller} caller */
  expect(path, id, caller) {
    this.#plugin.daemon.stopping.throwIfAborted()
    this.#worktrees.set(path, { worktree_id: id, caller })
    for (const name of STOCK_PROVIDERS) this.#wrap(this.#plugin.ctx.get('subagents')?.getProvider(name))
  }

  /** @param {Provider | undefined} provider */
  #wrap(provider) {
    const stockStart = provider?.start
    if (!stockStart || this.#wrapped.has(provider)) return
    this.#plugin.ctx.effect(() => {
      provider.start = (request) => {
        const worktree = this.#worktrees.get(request.cwd)
        return worktree ? this.#start(provider, request, worktree) : stockStart.call(provider, request)
      }
      return () => (provider.start = stockStart)
    })
    this.#wrapped.add(provider)
  }

  /** @param {Provider} provider @param {ChildRequest} request @param {{ worktree_id: string, caller: Caller }} worktree */
  async #start(provider, request, { worktree_id, caller }) {
    if (provider.inheritsParentContext) {
      throw new WorktreesError('invalid_params', 'A forked agent cannot work in a worktree. Set `backend: spawn` on this task.')
    }
    const { place, childId, lost, release } = await acquireLease(this.#plugin, { worktree_id }, caller)
    try {
      const run = await startChildIn({
        ...request,
        childId,
        signal: AbortSignal.any([request.signal, lost]),
        prompt: [{ type: 'text', text: `${briefing(place)}\n\n` }, ...request.prompt],
      })
      // Released before the result is seen, since a merge may follow at once.
      return { ...run, result: run.result.finally(release) }
    } catch (error) {
      await release()
      throw error
    }
  }
}
