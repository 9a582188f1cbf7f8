import assert from 'node:assert/strict'
import { join } from 'node:path'
import { test } from 'node:test'
import { fixtureRow, Host, VERSIONS } from '../harness/host.js'

const LATEST = '0.2.1-rc.2'
const DENIED = /^Error: .*Call subagent_in_worktree instead/

async function start(t, options) {
  const host = await Host.install(t, options)
  const repo = host.repo()
  const { path } = host.cli(repo, 'create', 'task')
  const agent = await host.run(repo)
  const subagent = (cwd) => agent.call('subagent', { description: 'A child', prompt: 'Look around.', cwd })
  return { host, repo, path, agent, subagent }
}

for (const version of VERSIONS) {
  test(`${version}: subagent is denied a worktree as its cwd, and works without one`, async (t) => {
    const { host, path, subagent } = await start(t, { version })
    assert.match(await subagent(path), DENIED)
    assert.doesNotMatch(await subagent(undefined), /^Error/)
    await host.model.agentAsked('Look around.')
  })
}

test("another plugin's working cwd stays allowed", async (t) => {
  const { path, subagent } = await start(t, { rows: [{ id: 'tool-subagent', disabled: true }, fixtureRow('subagent-with-cwd')] })
  assert.equal(await subagent(path), `ran in ${path}`)
})

test(`${LATEST}: a cwd that is no worktree, or one that the child can write in, stays allowed`, async (t) => {
  const { host, repo, subagent } = await start(t, { version: LATEST })
  host.git(repo, 'worktree', 'add', '--quiet', 'inside')
  assert.match(await subagent('inside'), /^started/)
  assert.match(await subagent(host.home), /^started/)
})

test(`${LATEST}: with full access, a worktree stays allowed`, async (t) => {
  const { path, subagent } = await start(t, { version: LATEST, env: { DSH_PERMISSION_MODE: 'danger-full-access' } })
  assert.match(await subagent(path), /^started/)
})

test(`${LATEST}: the tools follow an agent that moves, but moving does not open the gate`, async (t) => {
  const host = await Host.install(t, { version: LATEST })
  const inner = host.repo('workspace/inner')
  const outside = host.repo('outside')
  const agent = await host.run(join(host.root, 'workspace'))
  await agent.call('working_directory', { cd: inner })
  await agent.call('worktree_create', { task: 'moved' })
  assert.equal(host.cli(inner, 'list').worktrees[0].task, 'moved')
  await agent.call('working_directory', { cd: outside })
  assert.match(await agent.call('worktree_create', { task: 'escaped' }), /^Error: repo_not_allowed: /)
})
