import { WorktreesError } from '../core/errors.js'
import { configsOf } from '../core/host.js'
import { isWithin } from '../core/paths.js'
import { ChildRouter } from './child-router.js'

/** @import { Caller } from '../core/callers.js' */
/** @typedef {{ id: string, task: string, path: string, branch: string, state: string, origin?: string, correlation_id?: string }} Row */

export class WorktreeService {
  #plugin
  #router
  /** Where to look for a correlation id, which comes without a repository. @type {Set<string>} */
  #repositories = new Set()

  /** @param {import('../core/tools.js').Plugin} plugin */
  constructor(plugin) {
    this.#plugin = plugin
    this.#router = new ChildRouter(plugin)
  }

  /** @param {{ task: string, repoRoot: string, baseRef?: string, origin?: string, correlationId?: string }} request */
  async create({ task, repoRoot, baseRef, origin, correlationId }) {
    const caller = await this.#plugin.callers.ofPlugin()
    if (origin === 'dag') await this.#requireOrchestratorRoot(repoRoot)
    const params = { task, repo_path: repoRoot, base_ref: baseRef, origin, correlation_id: correlationId }
    const created = await this.#plugin.daemon.request('worktree_create', { ...params, caller })
    return this.#handOut({ ...created, ...params, state: 'active' }, created.repo_root, caller)
  }

  /** @param {string} repoRoot @param {string} task */
  findActiveByTask(repoRoot, task) {
    return this.#findActive(repoRoot, (row) => row.task === task)
  }

  /** @param {string} correlationId */
  async findActiveByCorrelation(correlationId) {
    const { cwd, workspaces } = await this.#plugin.callers.ofPlugin()
    for (const folder of new Set([...this.#repositories, cwd, ...workspaces])) {
      const found = await this.#findActive(folder, (row) => row.correlation_id === correlationId).catch((error) => {
        if (['not_a_repository', 'no_commits', 'repo_not_allowed'].includes(error.code)) return null
        throw error
      })
      if (found) return found
    }
    return null
  }

  /** @param {string} folder @param {(row: Row) => boolean} matches */
  async #findActive(folder, matches) {
    const caller = await this.#plugin.callers.ofPlugin()
    /** @type {{ repo_root: string, worktrees: Row[] }} */
    const { repo_root, worktrees } = await this.#plugin.daemon.request('worktree_list', { repo_path: folder, caller })
    const row = worktrees.findLast((each) => each.state === 'active' && matches(each))
    return row ? this.#handOut(row, repo_root, caller) : null
  }

  /** @param {Row} row @param {string} repoRoot @param {Caller} caller */
  #handOut({ id, task, path, branch, state, origin, correlation_id }, repoRoot, caller) {
    this.#repositories.add(repoRoot)
    this.#router.expect(path, id, caller)
    return { id, task, path, branch, state, repoRoot, origin, correlationId: correlation_id }
  }

  /** The orchestrator refuses a worktree outside its roots, without saying how to allow it. @param {string} repoRoot */
  async #requireOrchestratorRoot(repoRoot) {
    const [config] = configsOf(this.#plugin.ctx, 'dsh-dag-orchestrator')
    if (!config) return
    const { worktree_root } = await this.#plugin.daemon.connect()
    /** @type {string[]} */
    const roots = config.allowedRoots ?? []
    if ([repoRoot, ...roots].some((root) => isWithin(worktree_root, root))) return
    // A row's config is replaced whole, so the lines repeat what the user has set.
    const lines = Object.entries({ ...config, allowedRoots: [...roots, worktree_root] }).map(([key, value]) => `    ${key}: ${JSON.stringify(value)}`)
    const advice = "dsh-dag-orchestrator does not accept worktrees outside the repository. Put this in the profile's cordis.patch.yml and retry the task:"
    throw new WorktreesError('invalid_config', [advice, '- id: dag', '  config:', ...lines].join('\n'))
  }
}
