import assert from 'node:assert/strict'
import { existsSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { describe, test } from 'node:test'
import { fixtureRow, Host, VERSIONS } from '../harness/host.js'
import { eventually, writeFiles } from '../harness/scratch.js'
import { daemonPids, delegate, delegateCommand, integrationBranch, pick, worktreeIdIn } from '../harness/steps.js'

const tasksOf = (host, repo) => host.cli(repo, 'list').worktrees
const backgroundJobIn = (text) => pick(text, /background job (\S+?)\./)

for (const version of VERSIONS) {
  describe(`subagent_in_worktree on ${version}`, () => {
    test('headless', async (t) => {
      const host = await Host.install(t, { version, rows: [fixtureRow('set-mode')] })
      const repo = host.repo()
      const parent = await host.run(repo)
      const task = (name) => tasksOf(host, repo).find((row) => row.task === name)

      await t.test('the prompt teaches the loop', async () => {
        assert.match((await parent.request()).system, /subagent_in_worktree[^]*cleanup: true[^]*base_ref: "integration"/)
      })

      await t.test('wrong arguments are refused, and make no worktree', async () => {
        const wrong = [
          { task: 'a' },
          { prompt: 'p' },
          { prompt: 'p', task: 'a', worktree_id: 'b' },
          { prompt: 'p', task: 'a', cwd: '/' },
          { prompt: 'p', task: 7 },
          { prompt: 'p', worktree_id: 'b', base_ref: 'main' },
        ]
        for (const text of await parent.callAll(wrong.map((args) => ['subagent_in_worktree', args]))) assert.match(text, /^Error: invalid_params: /)
        assert.match(await parent.call('subagent_in_worktree', { prompt: 'p', worktree_id: 'none' }), /^Error: not_found: /)
        assert.deepEqual(tasksOf(host, repo), [])
      })

      await t.test('a child is briefed, and can write in its worktree alone', async () => {
        const { child, result } = await delegate(host, parent, { task: '修复 {{login}}', job_id: null })
        const { path } = task('修复 {{login}}')
        assert.match((await child.request()).text, /task "修复 {{login}}".*committed for you/)
        assert.match(await child.bash(`touch inside; touch ${repo}/outside`), /denied/)
        await child.say('One write was denied.')
        assert.match(await result, /^One write was denied\.[^]*worktree_id: [^]*inside/)
        assert.doesNotMatch(await result, /carry_changes/)
        assert(existsSync(join(path, 'inside')))
        assert(!existsSync(join(repo, 'outside')))
      })

      await t.test('a second wave starts from what has landed', async () => {
        const first = worktreeIdIn(await delegateCommand(host, parent, { task: 'first' }, 'echo 1 > first'))
        await delegateCommand(host, parent, { worktree_id: first }, 'echo 2 >> first')
        await parent.call('worktree_merge', { worktree_id: first, cleanup: true })
        const second = worktreeIdIn(await delegateCommand(host, parent, { task: 'second', base_ref: 'integration' }, 'cp first second'))
        await parent.call('worktree_merge', { worktree_id: second, cleanup: true })
        assert.equal(host.git(repo, 'show', `${integrationBranch(host, repo)}:second`), '1\n2')
      })

      await t.test('a task is neither merged nor removed under its child, even after the daemon has died', async () => {
        const { child, result } = await delegate(host, parent, { task: 'busy', run_in_background: true })
        const started = await result
        const worktree_id = worktreeIdIn(started)
        await child.bash('echo half > work')
        const refusals = await parent.callAll([
          ['worktree_merge', { worktree_id }],
          ['worktree_cleanup', { worktree_id, force: true, acknowledge: true }],
          ['subagent_in_worktree', { worktree_id, prompt: 'A second child.' }],
        ])
        for (const text of refusals) assert.match(text, /^Error: task_busy: /)

        const [daemon] = daemonPids(host)
        process.kill(daemon, 'SIGKILL')
        await eventually(() => daemonPids(host).some((pid) => pid !== daemon) && task('busy').busy)
        assert.match(JSON.stringify(host.cli(repo, 'merge', worktree_id)), /task_busy/)

        await child.say('Finished in the background.')
        const output = await parent.call('job_output', { job_id: backgroundJobIn(started), wait: true })
        assert.match(output, /Finished in the background\.[^]*completed/)
        await parent.call('worktree_merge', { worktree_id })
        assert.equal(host.git(repo, 'show', `${integrationBranch(host, repo)}:work`), 'half')
      })

      await t.test('a child may merge its own task', async () => {
        const { child, result } = await delegate(host, parent, { task: 'own' })
        await child.bash('echo own > own')
        await child.call('worktree_merge', { worktree_id: task('own').id })
        assert.equal(host.git(repo, 'show', `${integrationBranch(host, repo)}:own`), 'own')
        await child.say('Merged.')
        await result
      })

      await t.test('killing a background child frees its task and keeps its edits', async () => {
        const { child, result } = await delegate(host, parent, { task: 'killed', run_in_background: true })
        const job_id = backgroundJobIn(await result)
        await child.bash('echo kept > kept')
        await parent.call('job_kill', { job_id })
        assert.match(await parent.call('job_output', { job_id, wait: true }), /killed/)
        assert(!task('killed').busy)
        assert.equal(readFileSync(join(task('killed').path, 'kept'), 'utf8'), 'kept\n')
      })

      await t.test("the parent's uncommitted edits are carried on request, and named otherwise", async () => {
        writeFiles(repo, { 'draft.txt': 'draft\n' })
        assert.match(await delegateCommand(host, parent, { task: 'without' }, 'test ! -e draft.txt'), /without your uncommitted edits to "draft.txt"/)
        assert.doesNotMatch(await delegateCommand(host, parent, { task: 'with', carry_changes: true }, 'test -e draft.txt'), /without your/)
      })

      await t.test("a child gets the mode that its parent's session was switched to", async () => {
        await parent.call('set_mode', { mode: 'danger-full-access' })
        await delegateCommand(host, parent, { task: 'unconfined' }, `touch ${host.root}/anywhere`)
        assert(existsSync(join(host.root, 'anywhere')))
      })
    })

    test("web: a child has the preset's tools and the parent's model, and stops with the parent", async (t) => {
      const host = await Host.install(t, { version, profile: 'web' })
      const repo = host.repo()
      const web = await host.serve()
      const sessionId = await web.createSession(repo)
      const parent = await web.prompt(sessionId)
      const { model: firstModel } = await parent.request()
      await parent.say('Ready.')
      await web.api('session.selectModel', { sessionId, provider: 'deepseek-official', model: 'deepseek-v4-pro' })
      await web.prompt(sessionId, 'Go on.')
      assert.notEqual((await parent.request()).model, firstModel)

      await parent.send([['subagent_in_worktree', { task: 'stopped', prompt: 'Work until stopped.' }]])
      const child = await host.model.agentAsked('Work until stopped.')
      assert.equal((await child.request()).model, 'deepseek-v4-pro')
      await child.bash('touch begun')
      assert(existsSync(join(tasksOf(host, repo)[0].path, 'begun')))
      assert(tasksOf(host, repo)[0].busy)

      await web.api('session.cancel', { sessionId })
      await eventually(() => child.waiting.length === 0 && !tasksOf(host, repo)[0].busy)
    })

    test("children nest no deeper than the host's own subagents", async (t) => {
      const limited = { provider: 'spawn', toolName: 'subagent', maxDepth: 2 }
      const host = await Host.install(t, { version, rows: [{ id: 'tool-subagent', config: limited }] })
      const repo = host.repo()
      const first = await delegate(host, await host.run(repo), { task: 'child' })
      const second = await delegate(host, first.child, { task: 'grandchild' })
      assert.match(await second.child.call('subagent_in_worktree', { task: 'too-deep', prompt: 'p' }), /^Error: depth_limit: .* limit is 2/)
      assert.deepEqual(tasksOf(host, repo).map(({ task }) => task).toSorted(), ['child', 'grandchild'])
      for (const { child, result } of [second, first]) {
        await child.say('Back up.')
        assert.match(await result, /^Back up\./)
      }
    })
  })
}
