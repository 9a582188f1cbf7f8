import assert from 'node:assert/strict'
import { existsSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { test } from 'node:test'
import { Host, VERSIONS } from '../harness/host.js'
import { eventually, writeFiles } from '../harness/scratch.js'
import { daemonPids, isRunning } from '../harness/steps.js'

/** A web host whose repository's setup command runs until the file `go` is in its root. */
async function startWithSlowSetup(t) {
  const host = await Host.install(t, { profile: 'web' })
  const repo = host.repo()
  const setupCommand = `echo $$ >> ${host.root}/setups; until [ -e ${host.root}/go ]; do sleep 0.05; done`
  host.configure({ repos: { [repo]: { setupCommand, sandbox: false } } })
  const web = await host.serve()
  const setups = () => (existsSync(join(host.root, 'setups')) ? readFileSync(join(host.root, 'setups'), 'utf8').split('\n').filter(Boolean) : [])
  return { host, repo, web, setups, agent: await web.agentIn(repo) }
}

for (const version of VERSIONS) {
  test(`${version}: a read-only session may only look`, async (t) => {
    const host = await Host.install(t, { version, env: { DSH_PERMISSION_MODE: 'read-only' } })
    const repo = host.repo()
    const { id: worktree_id, path } = host.cli(repo, 'create', 'existing')
    writeFiles(path, { 'edit.txt': 'edit\n' })
    const refs = host.git(repo, 'for-each-ref')
    const agent = await host.run(repo)

    assert.match(await agent.call('worktree_list'), /existing/)
    assert.match(await agent.call('worktree_status', { worktree_id }), /edit\.txt/)
    const changes = await agent.callAll([
      ['worktree_create', { task: 'new' }],
      ['worktree_create', { task: 'new', caller: { session_id: 's', cwd: repo, read_only: false } }],
      ['worktree_merge', { worktree_id }],
      ['worktree_cleanup', { worktree_id, force: true, acknowledge: true }],
      ['subagent_in_worktree', { task: 'new', prompt: 'Edit.' }],
    ])
    for (const text of changes) assert.match(text, /^Error: read_only: /)
    assert.equal(host.git(repo, 'for-each-ref'), refs)
  })
}

test('refusals reach the model with their code; registered workspaces pass the gate', async (t) => {
  const host = await Host.install(t, { profile: 'web' })
  const other = host.repo('other')
  const web = await host.serve()
  const agent = await web.agentIn(host.repo())
  assert.match(await agent.call('worktree_create', { task: 'a', base: 'main' }), /^Error: invalid_params: .*base/)
  assert.match(await agent.call('worktree_create', { task: 'a', repo_path: other }), /^Error: repo_not_allowed: /)
  await web.api('workspace.create', { path: other })
  assert.doesNotMatch(await agent.call('worktree_create', { task: 'a', repo_path: other }), /^Error/)
})

test('calls in one message run side by side', async (t) => {
  const { host, agent, setups } = await startWithSlowSetup(t)
  const created = agent.callAll(['a', 'b'].map((task) => ['worktree_create', { task }]))
  await eventually(() => setups().length === 2)
  writeFiles(host.root, { go: '' })
  for (const text of await created) assert.doesNotMatch(text, /^Error/)
})

test("cancelling a turn cancels the daemon's work", async (t) => {
  const { host, web, agent, setups } = await startWithSlowSetup(t)
  const daemons = daemonPids(host)
  await agent.send([['worktree_create', { task: 'slow' }]])
  const setup = await eventually(() => setups()[0])
  await web.api('session.cancel', { sessionId: agent.id })
  await eventually(() => !isRunning(Number(setup)))
  assert.deepEqual(daemonPids(host), daemons)
})

test('a daemon that dies fails the call in flight, and the next call starts another', async (t) => {
  const { host, agent, setups } = await startWithSlowSetup(t)
  const created = agent.call('worktree_create', { task: 'slow' })
  await eventually(() => setups()[0])
  process.kill(daemonPids(host)[0], 'SIGKILL')
  assert.match(await created, /^Error: daemon_exited: .*SIGKILL/)
  writeFiles(host.root, { go: '' })
  assert.doesNotMatch(await agent.call('worktree_create', { task: 'next' }), /^Error/)
})
