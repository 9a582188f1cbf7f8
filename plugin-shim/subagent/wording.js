// What models read about subagent_in_worktree.

/** @import { Place } from './lease.js' */

export const TOOL = {
  name: 'subagent_in_worktree',
  switch: 'subagent',
  description:
    'Run a child agent in a git worktree of its own, where it can edit without touching your checkout or other agents. ' +
    "Give exactly one of task, worktree_id and job_id. Calls in one message run side by side. Returns the child's answer, " +
    "the worktree_id and the task's status; land the work with worktree_merge.",
  parameters: {
    type: 'object',
    additionalProperties: false,
    required: ['prompt'],
    properties: {
      prompt: { type: 'string', description: 'The whole assignment. The child does not see this conversation.' },
      task: { type: 'string', description: 'A short name: makes a new worktree and branch.' },
      worktree_id: { type: 'string', description: 'Work in this existing task worktree.' },
      job_id: { type: 'string', description: "Work in this conflicted merge job's scene." },
      base_ref: { type: 'string', description: 'With task: where it starts. Default HEAD; "integration" is what has been merged so far.' },
      carry_changes: { type: 'boolean', description: 'With task: start with a copy of your uncommitted edits.' },
      repo_path: { type: 'string', description: 'With task: the repository, if not the one you are in.' },
      run_in_background: { type: 'boolean', description: 'Return at once; you are notified when the child ends.' },
    },
  },
}

export const GUIDE = `To have agents edit a git repository in parallel, give each its own worktree:
1. In one message, call subagent_in_worktree once for each task.
2. In one message, call worktree_merge with cleanup: true for each worktree_id. The work lands on an integration branch for the user to review; their checkout is not changed.
A later wave that builds on merged work starts from base_ref: "integration".
If a merge is conflicted, call subagent_in_worktree with its job_id, then worktree_queue with action "resolve". If it fails verification, call worktree_merge with sync: true, have a child fix it by worktree_id, and merge again.
Your sandbox may not let you write in a worktree yourself.`

const FIXED_PERMISSIONS = 'Your permissions cannot be widened: if something is denied, say so in your answer instead of retrying.'
const FILES_NAMED = 10

/** Names are quoted, so that they read as data. @param {string[]} names @param {number} [total] */
function listOf(names, total = names.length) {
  const more = total > FILES_NAMED ? ` and ${total - FILES_NAMED} more` : ''
  return names.slice(0, FILES_NAMED).map((name) => JSON.stringify(name)).join(', ') + more
}

/** What a child is told before its assignment. @param {Place} place @param {{ isScene?: boolean }} [kind] */
export function briefing({ path, task, branch, integration_branch, conflict_files }, { isScene } = {}) {
  const where = isScene
    ? `You are resolving the merge of task ${JSON.stringify(task)} into ${integration_branch}, in ${path}.`
    : `You are working on task ${JSON.stringify(task)} in its own git worktree, ${path}, on branch ${branch}.`
  return [
    where,
    conflict_files.length > 0 && `Conflicts: ${listOf(conflict_files)}. Keep what both sides meant, and remove every conflict marker.`,
    'Edit only there, even if the assignment gives paths in another checkout.',
    'Your work is committed for you: do not run git add, commit, stash or checkout.',
    FIXED_PERMISSIONS,
  ]
    .filter(Boolean)
    .join(' ')
}

/** @param {{ changes: { path: string }[], changes_total: number }} uncommitted */
export const editsLeftBehind = ({ changes, changes_total }) =>
  `The child started without your uncommitted edits to ${listOf(changes.map(({ path }) => path), changes_total)}. ` +
  'To include them in a task, pass carry_changes: true.'

/** @param {string} jobId */
export const afterScene = (jobId) => `To land the resolution, call worktree_queue with action "resolve" and job_id ${jobId}.`
