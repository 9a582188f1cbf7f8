import { WorktreesError } from '../core/errors.js'
import { TOOL } from './wording.js'

/**
 * @typedef {object} Arguments
 * @property {string} prompt
 * @property {string} [task]
 * @property {string} [worktree_id]
 * @property {string} [job_id]
 * @property {string} [base_ref]
 * @property {boolean} [carry_changes]
 * @property {string} [repo_path]
 * @property {boolean} [run_in_background]
 */

/** @type {Record<string, { type: string } | undefined>} */
const PROPERTIES = TOOL.parameters.properties

/** @param {string} reason */
const invalid = (reason) => new WorktreesError('invalid_params', reason)

/** The daemon never sees this tool's arguments as a whole, so their shape is checked here. @param {object} given @returns {Arguments} */
export function readArguments(given) {
  const args = Object.fromEntries(Object.entries(given ?? {}).filter(([, value]) => value !== null))
  for (const [key, value] of Object.entries(args)) {
    const type = PROPERTIES[key]?.type
    if (!type) throw invalid(`Unknown argument ${JSON.stringify(key)}. The arguments are ${Object.keys(PROPERTIES).join(', ')}.`)
    if (typeof value !== type) throw invalid(`\`${key}\` must be a ${type}.`)
  }
  if (!args.prompt?.trim()) throw invalid("`prompt` must hold the child's assignment.")
  if (['task', 'worktree_id', 'job_id'].filter((key) => key in args).length !== 1) {
    throw invalid('Give exactly one of `task` (a new worktree), `worktree_id` (an existing one) and `job_id` (a conflict scene).')
  }
  const needsTask = ['base_ref', 'carry_changes', 'repo_path'].find((key) => args[key])
  if (needsTask && !('task' in args)) throw invalid(`\`${needsTask}\` is for a new worktree. Leave it out, or give \`task\`.`)
  return /** @type {Arguments} */ (args)
}
