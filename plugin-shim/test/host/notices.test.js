import assert from 'node:assert/strict'
import { test } from 'node:test'
import { Host, VERSIONS } from '../harness/host.js'
import { eventually, writeFiles } from '../harness/scratch.js'
import { daemonPids, pick } from '../harness/steps.js'

/** A web session whose merges queue up behind a conflict, until `release` cancels that from the CLI. */
async function startBehindConflict(t, version, taskCount) {
  const host = await Host.install(t, { version, profile: 'web' })
  const repo = host.repo()
  host.configure({ spares: 0, repos: { [repo]: { verifyCommand: 'test ! -e bad' } } })
  const taskWith = (name, files) => {
    const { id, path } = host.cli(repo, 'create', name)
    writeFiles(path, files)
    return id
  }
  const [ours, theirs] = ['ours', 'theirs'].map((name) => taskWith(name, { 'README.md': name }))
  const queued = Array.from({ length: taskCount }, (_, index) => taskWith(`task-${index}`, { [index === 1 ? 'bad' : `file-${index}`]: '' }))
  host.cli(repo, 'merge', ours)
  const conflict = host.cli(repo, 'merge', theirs)

  const agent = await (await host.serve()).agentIn(repo)
  for (const worktree_id of [...queued, queued[0]]) assert.match(await agent.call('worktree_merge', { worktree_id }), /queued[^]*will notify you/i)
  return { host, repo, agent, queued, release: () => host.cli(repo, 'queue', 'cancel', conflict.job_id) }
}

const noticesIn = ({ text }) => text.match(/background job \S+ \(merge: .*/g) ?? []

for (const version of VERSIONS) {
  test(`${version}: the outcome of a queued merge wakes its idle caller`, async (t) => {
    const { agent, queued, release } = await startBehindConflict(t, version, 1)
    await agent.say('I will wait.')
    release()
    const [notice] = noticesIn(await agent.request())
    assert.match(notice, new RegExp(`${queued[0]}.*merge succeeded`))
    assert.match(await agent.call('job_output', { job_id: pick(notice, /job (\S+)/) }), /dsh-wt\/integration\/cli/)
  })
}

test('more queued merges than the host allows jobs are each reported once, across a restart of the daemon', async (t) => {
  const { host, agent, queued, release } = await startBehindConflict(t, undefined, 11)
  process.kill(daemonPids(host)[0], 'SIGKILL')
  release()
  const notices = await eventually(async () => {
    await agent.call('job_list')
    const seen = noticesIn(await agent.request())
    return seen.length >= queued.length && seen
  })
  const outcomes = queued.map((id) => notices.filter((notice) => notice.includes(id)).map((notice) => pick(notice, /merge (\w+)\]/)))
  assert.deepEqual(outcomes, queued.map((_, index) => [index === 1 ? 'failed' : 'succeeded']))
})
