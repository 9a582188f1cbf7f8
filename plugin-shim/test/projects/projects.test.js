import assert from 'node:assert/strict'
import { existsSync } from 'node:fs'
import { join } from 'node:path'
import { test } from 'node:test'
import { Host, VERSIONS } from '../harness/host.js'
import { pick } from '../harness/steps.js'

const config = { register: { add: true, remove: true } }

for (const version of VERSIONS) {
  test(`${version}: without a web page, the tools work and name what is missing`, async (t) => {
    const host = await Host.install(t, { version, config })
    const repo = host.repo()
    const first = await host.run(repo, 'Remember the word marmalade.')
    await first.say('Noted.')
    await host.exited

    const agent = await host.run(repo)
    const forked = await agent.call('project_fork', { name: 'feature/login' })
    assert.match(forked, /lineage: done\n- register it as a workspace: FAILED.*no `workspaceRegistry` service/)
    assert.equal(host.git(join(repo, '.worktree/feature/login'), 'branch', '--show-current'), 'feature/login')

    assert.match(await agent.call('worktree_add', { path: 'plain', branch: 'plain' }), /^Created a worktree/)
    assert.match(await agent.call('worktree_remove', { path: 'plain' }), /keeping its branch plain/)
    assert(!existsSync(join(repo, 'plain')))

    assert.match(await agent.call('session_list'), new RegExp(`${first.id} .*stored`))
    const sessionId = pick(await agent.call('session_fork', { sourceSessionId: first.id }), /into (\S+),.*\n.*$/)
    assert.match(await agent.call('session_read', { sessionId }), /marmalade/)
    await agent.say('Done.')
    assert.equal(await host.exited, 0)
  })
}
