import { MergeQueue } from './merge-queue.js'
import { WorktreeService } from './worktree-service.js'

/** The `worktreesEngine` service, in the shape that dsh-dag-orchestrator expects. @param {import('../core/tools.js').Plugin} plugin */
export function provideEngine(plugin) {
  const worktrees = new WorktreeService(plugin)
  const queue = new MergeQueue(plugin)
  plugin.ctx.provide('worktreesEngine', { available: true, getWorktreeService: () => worktrees, getMergeQueue: () => queue })
}
