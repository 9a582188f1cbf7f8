// One host and one page for each version. The steps build on each other.
import assert from 'node:assert/strict'
import { join } from 'node:path'
import { after, test } from 'node:test'
import { Host, VERSIONS } from '../harness/host.js'
import { writeFiles } from '../harness/scratch.js'
import { converse, launchBrowser, SidebarPage } from './browser.js'
import { pageSteps } from './page-steps.js'
import { sessionSteps } from './session-steps.js'
import { taskSteps } from './task-steps.js'
import { treeSteps } from './tree-steps.js'
import { worktreeSteps } from './worktree-steps.js'

const browser = await launchBrowser()
after(() => browser.close())

for (const version of VERSIONS) {
  test(`${version}: the sidebar`, { timeout: 900_000 }, async (t) => {
    const host = await Host.install(t, { version, profile: 'web', config: { register: { remove: true } } })
    const repo = host.repo('shop', { 'README.md': '# Shop\n', 'src/cart.js': 'total = 0\n' })
    const byHand = join(host.root, 'shop-hotfix')
    host.git(repo, 'remote', 'add', 'origin', 'git@example.invalid:acme/shop.git')
    host.git(repo, 'worktree', 'add', '--quiet', '-b', 'hotfix', byHand)
    writeFiles(host.root, { 'notes/todo.md': '' })

    const web = await host.serve()
    await converse(web, join(host.root, 'notes'), 'Sort my notes', 'Sorted by date.')
    const agent = await converse(web, repo, 'Fix the cart', `${'A long answer. '.repeat(40)}The cart adds up now.`)
    const ui = await SidebarPage.open(browser, web)
    t.after(() => ui.page.close())

    const scene = { browser, host, web, ui, page: ui.page, repo, byHand, agent }
    for (const [name, step] of Object.entries({ ...treeSteps, ...worktreeSteps, ...sessionSteps, ...taskSteps, ...pageSteps })) {
      let passed = false
      await t.test(name, async () => {
        await step(scene)
        assert.deepEqual(ui.errors, [])
        passed = true
      })
      if (!passed) return t.diagnostic(`Stopped with these rows:\n${(await ui.outline()).join('\n')}`)
    }
    return undefined
  })
}
