// The worktreesEngine service, driven by the real dsh-dag-orchestrator.
import assert from 'node:assert/strict'
import { join } from 'node:path'
import { test } from 'node:test'
import { Host } from '../harness/host.js'
import { BINARY, PLUGIN, writeFiles } from '../harness/scratch.js'
import { delegateCommand } from '../harness/steps.js'

const ORCHESTRATOR = 'dsh-dag-orchestrator@0.2.1'
const MERGE_OUTPUT = [{ name: 'merge', schema: { type: 'object' } }]

const agentTask = (id, more) => ({ id, kind: 'agent', prompt: `Do ${id}.`, worktree: { task: id }, ...more })
const mergeTask = (...ids) => ({ id: 'merge', kind: 'merge', outputs: MERGE_OUTPUT, dependsOn: ids.map((taskId) => ({ taskId, condition: 'succeeded' })) })

/** One run of the orchestrator, as `agent` drives it. */
async function plan(agent, name, tasks, more) {
  const call = async (tool, args) => {
    const text = await agent.call(tool, args)
    assert.doesNotMatch(text, /^Error/)
    return JSON.parse(text)
  }
  const { run_id } = await call('dag_plan', { spec: { version: 1, name, tasks, ...more } })
  return {
    retry: (task_id) => call('dag_control', { run_id, action: 'retry_task', task_id }),
    events: () => agent.call('dag_status', { run_id, detail: 'events', limit: 200 }),
    attempts: () => agent.call('dag_status', { run_id, detail: 'attempts' }),
    async settle() {
      for (;;) {
        const { run_state, waiting_on } = await call('dag_tick', { run_id, settle_ms: 200 })
        if (run_state !== 'running' || waiting_on !== 'in_flight_attempts') return run_state
      }
    },
  }
}

test('dsh-dag-orchestrator', async (t) => {
  const host = await Host.install(t, { plugins: [PLUGIN, ORCHESTRATOR], rows: [{ id: 'dag', config: { defaultMaxRunningAgents: 3 } }] })
  const repo = host.repo()
  const start = host.git(repo, 'rev-parse', 'HEAD')
  const work = async (id, command) => {
    const child = await host.model.agentAsked(`Do ${id}.`)
    assert.doesNotMatch(await child.bash(command), /exit code/)
    await child.say('Done.')
  }
  let agent

  await t.test('without its allowedRoots the run stops, with the lines to add', async () => {
    agent = await host.run(repo)
    const run = await plan(agent, 'unconfigured', [agentTask('early')])
    assert.equal(await run.settle(), 'failed')
    const lines = `- id: dag\n  config:\n    defaultMaxRunningAgents: 3\n    allowedRoots: ["${join(host.dshHome, 'worktrees')}"]`
    assert((await run.attempts()).includes(JSON.stringify(lines).slice(1, -1)), await run.attempts())
    assert.deepEqual(host.cli(repo, 'list').worktrees, [])
    await host.stop()
    writeFiles(host.dshHome, { 'profiles/headless/cordis.patch.yml': `- ${JSON.stringify({ id: 'worktrees', config: { daemonPath: BINARY } })}\n${lines}\n` })
    agent = await host.run(repo)
  })

  await t.test('two worktree tasks and a merge node', async () => {
    const run = await plan(agent, 'clean', [agentTask('a'), agentTask('b'), mergeTask('a', 'b')])
    assert(host.cli(repo, 'list').worktrees.every(({ busy }) => busy))
    await Promise.all([work('a', 'echo a > a'), work('b', 'echo b > b')])
    assert.equal(await run.settle(), 'succeeded', await run.attempts())
    assert.equal(host.git(repo, 'ls-tree', '--name-only', 'dag/clean/integration'), 'README.md\na\nb')
  })

  await t.test('a conflict parks the merge node; resolved and retried, it succeeds', async () => {
    const run = await plan(agent, 'clash', [agentTask('c'), agentTask('d'), agentTask('e'), mergeTask('c', 'd', 'e')])
    await Promise.all([work('c', 'echo c > README.md'), work('d', 'echo d > README.md'), work('e', 'echo e > e')])
    await run.settle()
    const [{ job_id, path }] = host.cli(repo, 'list').scenes
    assert.match(await run.events(), new RegExp(`merge_conflicted[^]*README.md[^]*${path}`))

    await delegateCommand(host, agent, { job_id }, 'echo c and d > README.md')
    await agent.call('worktree_queue', { action: 'resolve', job_id })
    await run.retry('merge')
    assert.equal(await run.settle(), 'succeeded', await run.attempts())
    assert.equal(host.git(repo, 'show', 'dag/clash/integration:README.md', 'dag/clash/integration:e'), 'c and d\ne')
  })

  await t.test("a task's persona, tool filter, model and output schema are honoured, and a retry reuses its worktree", async () => {
    const schema = { type: 'object', properties: { count: { type: 'integer' } }, required: ['count'] }
    const shaped = { persona: 'You count files.', model: 'deepseek-v4-pro', toolFilter: { deny: ['write'] }, outputs: [{ name: 'found', schema }] }
    const run = await plan(agent, 'shaped', [agentTask('f', shaped)])
    await work('f', 'touch first-attempt')
    assert.equal(await run.settle(), 'failed')

    await run.retry('f')
    const settled = run.settle()
    const child = await host.model.agentAsked('Do f.')
    const { system, model, tools } = await child.request()
    assert.match(system, /You count files\./)
    assert.equal(model, 'deepseek-v4-pro')
    assert.deepEqual(tools.filter(({ name }) => ['read', 'write', 'dag_plan'].includes(name)).map(({ name }) => name), ['read'])
    assert.match(await child.bash('ls'), /first-attempt/)
    assert.match(await child.call('structured_output', { count: 'two' }), /^Error: .*count/)
    await child.send([['structured_output', { count: 2 }]])
    assert.equal(await settled, 'succeeded', await run.attempts())
  })

  await t.test('a forked agent, which would edit the main checkout, is refused', async () => {
    const run = await plan(agent, 'forked', [agentTask('g', { backend: 'fork' })])
    assert.equal(await run.settle(), 'failed')
    assert.match(await run.attempts(), /backend: spawn/)
  })

  await t.test('a project root outside the gate is refused', async () => {
    const run = await plan(agent, 'outside', [agentTask('h')], { project: { root: host.repo('outside') } })
    assert.equal(await run.settle(), 'failed')
    assert.match(await run.attempts(), /repo_not_allowed/)
  })

  await t.test('a task with no worktree still gets a stock agent', async () => {
    const run = await plan(agent, 'plain', [agentTask('i', { worktree: undefined })])
    await work('i', `test "$PWD" = ${repo}`)
    assert.equal(await run.settle(), 'succeeded')
  })

  assert.equal(host.git(repo, 'rev-parse', 'HEAD'), start)
  assert.equal(host.git(repo, 'status', '--porcelain', '--ignored'), '')
})
