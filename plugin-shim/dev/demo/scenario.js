// The demo's script for the stand-in model. The tests play it too.
import assert from 'node:assert/strict'
import { jobIdIn, worktreeIdIn } from '../../test/harness/steps.js'

export const PROJECT = {
  'README.md': '# Greeter\n',
  'greet.js': 'export const greet = (name) => `Hello ${name}`\n',
}
export const RESOLVED_GREETING = 'export const greet = (name) => `Hello, dear ${name}!`\n'

export const TASKS = [
  { task: 'docs', prompt: 'Document the greeter.', file: 'README.md', content: '# Greeter\n\nCall `greet(name)`.\n' },
  { task: 'warmer', prompt: 'Make the greeting warmer.', file: 'greet.js', content: 'export const greet = (name) => `Hello, dear ${name}`\n' },
  { task: 'louder', prompt: 'Make the greeting louder.', file: 'greet.js', content: 'export const greet = (name) => `Hello ${name}!`\n' },
]
const RESOLVE_PROMPT = 'Resolve the conflict, keeping both changes.'

/** Gives what the file held before. */
async function rewrite(child, file, content) {
  const before = await child.call('read', { file_path: file })
  assert.doesNotMatch(await child.call('write', { file_path: file, content }), /^Error/)
  await child.say(`I rewrote ${file}.`)
  return before
}

/** Three children edit in parallel, two merges land, and a fourth child resolves the third. `report` sees each step. */
export async function playScenario(host, repo, report = () => {}) {
  const parent = await host.run(repo, 'Improve the greeter, in parallel.')

  const delegated = parent.callAll(TASKS.map(({ task, prompt }) => ['subagent_in_worktree', { task, prompt }]))
  const endedEarly = delegated.then((texts) => assert.fail(`the children did not all start:\n${texts.join('\n')}`))
  // No child is answered until all three have started, so they must run side by side.
  const children = await Promise.race([Promise.all(TASKS.map(({ prompt }) => host.model.agentAsked(prompt))), endedEarly])
  await Promise.all(TASKS.map(({ file, content }, index) => rewrite(children[index], file, content)))
  const answers = await delegated
  report('Three children edit in parallel, each in its own worktree', answers)

  const merges = await parent.callAll(answers.map((answer) => ['worktree_merge', { worktree_id: worktreeIdIn(answer), cleanup: true }]))
  report('All three are merged, in one turn', merges)
  const conflicts = merges.filter((text) => /^conflict/i.test(text))
  assert.equal(conflicts.length, 1, merges.join('\n'))
  const job_id = jobIdIn(conflicts[0])

  const resolution = parent.call('subagent_in_worktree', { job_id, prompt: RESOLVE_PROMPT })
  const scene = await rewrite(await host.model.agentAsked(RESOLVE_PROMPT), 'greet.js', RESOLVED_GREETING)
  assert.match(scene, /<<<<<<<[^]*=======[^]*>>>>>>>/)
  report('A child resolves the conflict in the scene', [scene, await resolution])
  report('The resolution lands', [await parent.call('worktree_queue', { action: 'resolve', job_id })])
  report('Nothing is left behind', [await parent.call('worktree_list', { include_scenes: true })])

  await parent.say('All three changes are on the integration branch.')
  assert.equal(await host.exited, 0, host.output)
}
