import assert from 'node:assert/strict'
import { chmodSync, symlinkSync } from 'node:fs'
import { join } from 'node:path'
import { test } from 'node:test'
import { Host, VERSIONS } from '../harness/host.js'
import { BINARY, eventually, writeFiles } from '../harness/scratch.js'
import { daemonPids, delegate, isRunning } from '../harness/steps.js'

const toolNames = async (agent) => (await agent.request()).tools.map(({ name }) => name)

for (const version of VERSIONS) {
  test(`${version}: a bad configuration stops the host's start and names the key`, async (t) => {
    const host = await Host.install(t, { version, config: { maxWorktree: 3 } })
    await assert.rejects(host.run(host.repo()), /status 1:[^]*invalid_config[^]*maxWorktree\b[^]*maxWorktrees/)
  })

  test(`${version}: a reload replaces the daemon; a bad one leaves the host up and the tools report it`, async (t) => {
    const host = await Host.install(t, { version, profile: 'web' })
    const repo = host.repo()
    const agent = await (await host.serve()).agentIn(repo)
    const [first] = daemonPids(host)
    const { result } = await delegate(host, agent, { task: 'interrupted' })

    host.configure({ maxWorktree: 1 })
    assert.match(await result, /^Error: child_failed: .*stopped or reloaded.*edits are kept/)
    await eventually(() => !isRunning(first))
    await eventually(async () => /^Error: invalid_config: .*maxWorktrees/.test(await agent.call('worktree_list')))

    host.configure({ maxWorktrees: 1 })
    await eventually(async () => (await agent.call('worktree_create', { task: 'second' })).startsWith('Error: limit_reached: '))
    const running = daemonPids(host)
    assert.equal(running.length, 1)

    await host.stop()
    assert(!isRunning(running[0]))
  })
}

test("the row's own keys are checked too", async (t) => {
  const host = await Host.install(t)
  const repo = host.repo()
  for (const [config, named] of [
    [{ register: { crate: false } }, /register\.crate.*create/],
    [{ register: { create: 'no' } }, /register\.create` must be true or false/],
    [{ daemonPath: 3 }, /daemonPath` must be a path/],
  ]) {
    host.configure(config)
    await assert.rejects(host.run(repo), named)
    assert.equal(await host.exited, 1)
  }
})

test('register switches tools off', async (t) => {
  const host = await Host.install(t, { config: { register: { cleanup: false, subagent: false } } })
  const agent = await host.run(host.repo())
  const ours = (await toolNames(agent)).filter((name) => name.includes('worktree'))
  assert.deepEqual(ours.toSorted(), ['worktree_create', 'worktree_list', 'worktree_merge', 'worktree_queue', 'worktree_status'])
  assert.doesNotMatch((await agent.request()).system, /subagent_in_worktree/)
})

test('a missing binary is a tool error that says how to get it, and getting it needs no restart', async (t) => {
  const host = await Host.install(t, { config: { daemonPath: '~/dsh-worktrees' } })
  const agent = await host.run(host.repo())
  assert.match(await agent.call('worktree_list'), /^Error: daemon_missing: .*make install.*daemonPath/)
  symlinkSync(BINARY, join(host.home, 'dsh-worktrees'))
  assert.doesNotMatch(await agent.call('worktree_list'), /^Error/)
})

test('a program that is not the daemon is a tool error', async (t) => {
  const host = await Host.install(t, { config: { daemonPath: '~/other' } })
  const become = (script) => writeFiles(host.home, { other: `#!/bin/sh\n${script}\n` })
  become('echo usage; cat >/dev/null')
  chmodSync(join(host.home, 'other'), 0o755)
  const agent = await host.run(host.repo())
  assert.match(await agent.call('worktree_list'), /^Error: protocol_mismatch: /)
  become('echo cannot load a library >&2; exit 3')
  assert.match(await agent.call('worktree_list'), /^Error: daemon_exited: .*status 3[^]*cannot load a library/)
})

test('the daemon does not outlive a host that is killed', async (t) => {
  const host = await Host.install(t)
  await host.run(host.repo())
  const [daemon] = daemonPids(host)
  assert(isRunning(daemon))
  await host.stop('SIGKILL')
  await eventually(() => !isRunning(daemon))
})
