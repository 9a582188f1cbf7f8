import assert from 'node:assert/strict'
import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { playScenario, PROJECT, RESOLVED_GREETING, TASKS } from '../../dev/demo/scenario.js'
import { integrationBranch } from './steps.js'

/** Plays the demo, and asks git whether it did what it says. */
export async function assertLoopWorks(host) {
  const repo = host.repo('greeter', PROJECT)
  const start = host.git(repo, 'rev-parse', 'HEAD')
  await playScenario(host, repo)

  const branch = integrationBranch(host, repo)
  assert.equal(host.git(repo, 'show', `${branch}:README.md`), TASKS[0].content.trimEnd())
  assert.equal(host.git(repo, 'show', `${branch}:greet.js`), RESOLVED_GREETING.trimEnd())
  assert.equal(host.git(repo, 'rev-list', '--count', '--first-parent', '--merges', branch), '3')

  assert.equal(host.git(repo, 'symbolic-ref', '--short', 'HEAD'), 'main')
  assert.equal(host.git(repo, 'rev-parse', 'HEAD'), start)
  assert.equal(host.git(repo, 'status', '--porcelain', '--ignored'), '')
  for (const [file, content] of Object.entries(PROJECT)) assert.equal(readFileSync(join(repo, file), 'utf8'), content)

  assert.deepEqual(host.git(repo, 'branch', '--format=%(refname:short)').split('\n'), [branch, 'main'])
  assert.equal(host.git(repo, 'worktree', 'list').split('\n').length, 1)
}
