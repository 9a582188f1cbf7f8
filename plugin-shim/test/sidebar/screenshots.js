// Photographs the sidebar in both themes and languages, into target/screenshots. en-light-tree.png is docs/sidebar.png.
import { join } from 'node:path'
import { en } from '../../sidebar/locale/en.ts'
import { zh } from '../../sidebar/locale/zh.ts'
import { Host, VERSIONS } from '../harness/host.js'
import { CHECKOUT, writeFiles } from '../harness/scratch.js'
import { askPlugin, converse, launchBrowser, SidebarPage } from './browser.js'

async function stage(host, web) {
  const repo = host.repo('shop', { 'cart.js': 'export const total = (items) => sum(items)\n' })
  host.git(repo, 'remote', 'add', 'origin', 'https://example.invalid/acme/shop.git')
  await converse(web, repo, 'Speed up checkout', 'I split the work into four tasks. The tax change has landed; discounts touch the same line of `cart.js` and need a decision.')
  const worktree = async (request) => (await askPlugin(web, 'worktree-create', { repoPath: repo, ...request })).path
  const pay = await worktree({ branch: 'feature/pay', title: 'Payments', icon: 'goal', color: 'purple', note: 'Ships in May' })
  const search = await worktree({ branch: 'search-v2', icon: 'sparkle', color: 'teal' })
  await converse(web, search, 'Rank by relevance', 'The index is rebuilt and all 42 tests pass.')
  await web.prompt((await converse(web, pay, 'Add refunds', 'Full refunds work.')).id, 'Now partial ones, please.')
  const asking = await web.prompt((await converse(web, pay, 'Choose a provider', 'Two would do.')).id, 'Ask me which.')
  await asking.send([['ask_user_question', { questions: [{ id: 'q', question: 'Which provider?', options: [{ label: 'The first' }, { label: 'The second' }] }] }]])
  writeFiles(host.root, { 'notes/todo.md': '' })
  await converse(web, join(host.root, 'notes'), 'Plan the release', 'The checklist is in todo.md.')

  const edits = { tax: 'withTax', discounts: 'withDiscounts', rounding: 'rounded' }
  for (const [name, call] of Object.entries(edits)) writeFiles(host.cli(repo, 'create', name).path, { 'cart.js': `export const total = (items) => ${call}(sum(items))\n` })
  writeFiles(host.cli(repo, 'create', 'receipts').path, { 'receipt.js': '' })
  for (const name of ['tax', 'discounts', 'receipts']) host.cli(repo, 'merge', name)
}

async function photograph(ui, words, prefix) {
  const { page } = ui
  async function shoot(name) {
    await page.mouse.move(700, 10)
    await page.waitForFunction(() => document.getAnimations().every(({ effect, playState }) => playState !== 'running' || effect.getTiming().iterations === Infinity))
    await page.screenshot({ path: `${prefix}-${name}.png` })
  }
  async function shootDialog(name) {
    await page.getByText(words.working).waitFor({ state: 'detached' })
    await shoot(name)
    await page.keyboard.press('Escape')
  }
  await ui.row('Speed up checkout').click()
  await ui.sees('Plan the release', 'todo.md')
  await page.getByText('cart.js', { exact: true }).waitFor()
  await shoot('tree')
  await ui.row('discounts').click({ button: 'right' })
  await shootDialog('menu')
  await ui.choose('shop', words['worktree.new'])
  await ui.field(words['field.branchName']).fill('feature/wishlist')
  await ui.dialog.getByText(words.advanced).click()
  await shootDialog('new-worktree')
  for (const [task, action] of [['discounts', 'task.resolve'], ['rounding', 'task.diff'], ['rounding', 'task.cleanUp']]) {
    await ui.choose(task, words[action])
    await ui.dialog.waitFor()
    await shootDialog(action)
  }
  await ui.row('Plan the release').click()
  await page.getByRole('textbox').last().pressSequentially('/worktrees')
  await page.getByText('Show projects, their worktrees and agent tasks').click()
  await page.getByText('shop (acme/shop)').last().click()
  await shoot('command')
  await ui.button(words['workspace.add'], page.locator('.dwt')).click()
  await page.locator('.dwt-crumbs button').first().waitFor()
  await shootDialog('add-workspace')
  await page.getByRole('button', { name: /collapse sidebar|收起侧/i }).click()
  await page.locator('.dwt-rail').waitFor()
  await shoot('collapsed')
}

const cleanups = []
try {
  const host = await Host.install({ after: (cleanup) => cleanups.push(cleanup) }, { profile: 'web', version: VERSIONS[0] })
  const web = await host.serve()
  await stage(host, web)
  const browser = await launchBrowser()
  cleanups.unshift(() => browser.close())
  for (const [language, words] of Object.entries({ en, zh })) {
    for (const colorScheme of ['light', 'dark']) {
      const ui = await SidebarPage.open(browser, web, { locale: language, colorScheme, viewport: { width: 1100, height: 900 } })
      await photograph(ui, words, join(CHECKOUT, `target/screenshots/${language}-${colorScheme}`))
      await ui.page.close()
    }
  }
} finally {
  for (const cleanup of cleanups) await cleanup()
}
