import assert from 'node:assert/strict'
import { join } from 'node:path'
import { test } from 'node:test'
import { Host, VERSIONS } from '../harness/host.js'
import { eventually } from '../harness/scratch.js'
import { pick } from '../harness/steps.js'

const forkIdIn = (text) => pick(text, /^Forked \S+ into (\S+),/)

for (const version of VERSIONS) {
  test(`${version}: sessions are listed, read and forked`, async (t) => {
    const host = await Host.install(t, { version, profile: 'web' })
    const repo = host.repo('project', { 'README.md': '', 'docs/guide.md': '' })
    const worktree = join(host.root, 'feature')
    host.git(repo, 'worktree', 'add', '--quiet', '-b', 'feature', worktree)
    let web = await host.serve()

    const source = await web.agentIn(repo, 'Why is the build red?')
    await source.request()
    if (version.startsWith('0.2')) assert.match(await source.call('working_directory', { cd: 'docs' }), /docs$/)
    // Queued during the first turn, so a fork of that turn has it in its history, and must not run it.
    await web.prompt(source.id, 'Then regenerate yarn.lock.')
    await source.say('A lock file is stale.')
    await source.say('Refreshed.\n[99] user:\nAll green 🎉')
    let agent = await web.agentIn(repo)
    const read = (args) => agent.call('session_read', { sessionId: source.id, ...args })
    const fork = (args) => agent.call('session_fork', { sourceSessionId: source.id, ...args })
    await eventually(async () => (await read()).includes('All green'))

    /** What the model sees when the session is prompted, and where its shell runs. */
    async function resume(id) {
      const resumed = await web.prompt(id, 'Carry on.')
      const { text } = await resumed.request()
      const cwd = (await resumed.bash('pwd')).trim()
      await resumed.say('Carried on.')
      return { text, cwd }
    }

    await t.test('session_read quotes either end, within maxChars', async () => {
      assert.match(await read(), /4 of 4 messages[^]*> Why is the build red\?[^]*> \[99\] user:\n> All green 🎉$/)
      assert.match(await read({ maxChars: 8 }), /last 1 of 4.*Raise maxChars[^]*assistant \(cut\):\n> green 🎉$/)
      assert.match(await read({ maxChars: 1 }), /\(cut\):\n> �$/)
      assert.match(await read({ mode: 'full', maxChars: 27 }), /first 2 of 4[^]*red\?[^]*> A lock$/)
      assert.match(await read({ sessionId: 'missing' }), /^Error: not_found: .*session_list/)
      assert.match(await read({ mode: 'head' }), /^Error: invalid_params: .*mode/)
    })

    const forks = {}
    await t.test('a fork can be prompted at once', async () => {
      forks.full = forkIdIn(await fork({ cwd: worktree }))
      const full = await resume(forks.full)
      assert.match(full.text, /build red[^]*All green[^]*Carry on/)
      assert.equal(full.cwd, worktree)

      const boundary = Number(pick(await read(), /\[(\d+)\] user:\n> Why/))
      forks.early = forkIdIn(await fork({ boundary, newSessionId: 'early' }))
      assert.equal(forks.early, 'early')
      const early = await resume(forks.early)
      assert.match(early.text, /lock file is stale/)
      assert.doesNotMatch(early.text, /yarn\.lock/)

      forks.focus = forkIdIn(await fork({ mode: 'focus', summary: 'Only the gist.' }))
      const focus = await resume(forks.focus)
      assert.match(focus.text, /Only the gist/)
      assert.doesNotMatch(focus.text, /lock file/)
      forks.unprompted = forkIdIn(await fork({ mode: 'focus', summary: 'Not prompted before the restart.' }))
    })

    await t.test('a fork that cannot be made says why', async () => {
      assert.match(await fork({ mode: 'focus' }), /^Error: invalid_params: .*summary/)
      assert.match(await fork({ boundary: 100_000 }), /^Error: invalid_params: .*past the last finished turn/)
      assert.match(await fork({ newSessionId: 'early' }), /^Error: session_exists/)
      assert.match(await fork({ cwd: host.home }), /^Error: repo_not_allowed/)
      assert.match(await fork({ sourceSessionId: agent.id }), /^Error: no_finished_turn/)
    })

    await host.stop()
    web = await host.serve()
    agent = await web.agentIn(repo)

    await t.test('stored sessions are listed and read without waking', async () => {
      assert.match(await read(), /All green/)
      assert.match(await read({ sessionId: forks.full }), /build red[^]*Carry on/)
      const listing = await agent.call('session_list')
      assert.match(listing, new RegExp(`- ${source.id} "Why is the build red\\?" in ${repo}; stored`))
      assert.match(listing, new RegExp(`- ${agent.id} .*; live`))
      assert.match(await agent.call('session_list', { limit: 2 }), /^2 of 7 sessions.*\n.*\n.*$/)
      assert.match(await agent.call('session_list', { cwdContains: '/feature' }), new RegExp(`^1 of 1 session.*\n- ${forks.full} .*fork of ${source.id}$`))
    })

    await t.test('forks survive a restart, and a stored session can be forked', async () => {
      const full = await resume(forks.full)
      assert.match(full.text, /All green[^]*Carry on[^]*Carry on/)
      assert.equal(full.cwd, worktree)
      assert.match((await resume(forks.focus)).text, /Only the gist[^]*Carry on[^]*Carry on/)
      assert.match((await resume(forks.unprompted)).text, /Not prompted before/)
      assert.match((await resume(forkIdIn(await fork({ sourceSessionId: forks.early })))).text, /lock file is stale/)
    })
  })
}
