// The parts of the worktreesEngine service that a run of the orchestrator does not reach.
import assert from 'node:assert/strict'
import { test } from 'node:test'
import { fixtureRow, Host } from '../harness/host.js'
import { eventually, writeFiles } from '../harness/scratch.js'

test('worktreesEngine', async (t) => {
  const host = await Host.install(t)
  const repoRoot = host.repo()
  host.configure({ repos: { [repoRoot]: { verifyCommand: 'test ! -e bad' } } }, [fixtureRow('engine-user')])
  const agent = await host.run(repoRoot)
  const callOn = (part, outsideTurn) => async (method, ...args) => {
    const text = await agent.call('engine', { part, method, args, outsideTurn })
    assert.doesNotMatch(text, /^Error/)
    return JSON.parse(text)
  }
  const worktrees = callOn('getWorktreeService')
  const queue = callOn('getMergeQueue')
  const enqueue = async (integrationBranch, task, files) => {
    const { id, path } = await worktrees('create', { task, repoRoot })
    writeFiles(path, files)
    return queue('enqueue', { worktreeId: id, integrationBranch })
  }

  await t.test('a task is found by its name and its correlation id until it has landed', async () => {
    const record = await worktrees('create', { task: 'found', repoRoot, baseRef: 'main', origin: 'test', correlationId: 'attempt-1' })
    assert.equal(record.correlationId, 'attempt-1')
    assert.deepEqual(await worktrees('findActiveByTask', repoRoot, 'found'), record)
    assert.deepEqual(await worktrees('findActiveByCorrelation', 'attempt-1'), record)
    assert.deepEqual(await callOn('getWorktreeService', true)('findActiveByCorrelation', 'attempt-1'), record)
    assert.equal(await worktrees('findActiveByCorrelation', 'attempt-2'), null)
    writeFiles(record.path, { found: '' })
    await agent.call('worktree_merge', { worktree_id: record.id })
    assert.equal(await worktrees('findActiveByTask', repoRoot, 'found'), null)
  })

  await t.test('a drain covers jobs that have already ended, once', async () => {
    await enqueue('ended', 'failing', { bad: '' })
    const { jobId, repoKey } = await enqueue('ended', 'passing', { good: '' })
    await eventually(() => host.cli(repoRoot, 'queue', 'list').jobs.some((job) => job.job_id === jobId && job.state === 'succeeded'))
    assert.match((await queue('drain', repoKey, 'ended')).error, /^verify_failed: /)
    assert.deepEqual(await queue('drain', repoKey, 'ended'), { state: 'no_changes' })
  })

  await t.test('behind an earlier conflict a drain answers queued, and succeeded once that is gone', async () => {
    await enqueue('held', 'ours', { 'README.md': 'ours' })
    const { jobId, repoKey } = await enqueue('held', 'theirs', { 'README.md': 'theirs' })
    assert.deepEqual((await queue('drain', repoKey, 'held')).conflictFiles, ['README.md'])

    const behind = await enqueue('held', 'behind', { behind: '' })
    assert.equal((await queue('enqueue', { worktreeId: behind.worktreeId, integrationBranch: 'held' })).jobId, behind.jobId)
    assert.deepEqual(await queue('drain', repoKey, 'held'), { state: 'queued', jobId: behind.jobId, queued_ahead: 1 })

    await agent.call('worktree_queue', { action: 'cancel', job_id: jobId })
    const outcome = await queue('drain', repoKey, 'held')
    assert.deepEqual(outcome, { state: 'succeeded', integratedCommit: host.git(repoRoot, 'rev-parse', 'held') })
  })
})
