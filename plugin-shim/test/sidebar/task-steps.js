// Tasks are made by the CLI, so the page can know of them only through the daemon's notifications.
import assert from 'node:assert/strict'
import { existsSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { writeFiles } from '../harness/scratch.js'

const taskNamed = ({ host, repo }, name) => host.cli(repo, 'list').worktrees.find(({ task }) => task === name)

export const taskSteps = {
  async 'shows tasks with their marks'({ ui, host, repo }) {
    const create = (name) => host.cli(repo, 'create', name).path
    const [tax, discount, docs] = ['tax', 'discount', 'docs'].map(create)
    writeFiles(tax, { 'src/cart.js': 'total = tax\n' })
    writeFiles(discount, { 'src/cart.js': 'total = discount\n' })
    writeFiles(docs, { 'GUIDE.md': 'Guide\n' })
    host.git(discount, 'commit', '--quiet', '--all', '-m', 'Apply discounts')
    create('idle')
    await ui.sees('idle', 'No changes yet')
    await ui.sees('tax', 'dirty')
    await ui.sees('tax', 'overlap')
    await ui.sees('discount', '1 ahead')
    assert.match(await ui.tooltipOf('tax'), /Also changed by discount: src\/cart\.js/)
  },

  async "shows a task's diff"({ ui }) {
    await ui.row('tax').click()
    await ui.dialog.locator('[data-line=added]', { hasText: '+total = tax' }).waitFor()
    assert.deepEqual(await ui.dialog.locator('[data-line=removed]').allInnerTexts(), ['-total = 0'])
    await ui.submit('Done')
  },

  async 'merges, queues behind a conflict, cancels and retries'({ ui, page, host, repo }) {
    await ui.choose('tax', 'Merge')
    await ui.sees('tax', 'merged')
    await ui.choose('discount', 'Merge')
    await ui.sees('discount', 'conflicted')
    await ui.choose('docs', 'Merge')
    await ui.sees('docs', 'queued')
    await ui.choose('docs', 'Cancel merge')
    await ui.row('docs').getByText('queued').waitFor({ state: 'detached' })

    await ui.choose('discount', 'Retry merge')
    await page.getByText('discount has conflicts to resolve.').waitFor()
    assert(host.cli(repo, 'restore').entries.some(({ kind }) => kind === 'scene'), 'the first scene was not dropped')
    await ui.sees('discount', 'conflicted')
  },

  async 'prints the same overview for /worktrees'({ ui, page }) {
    await ui.row('Fix the cart').click()
    await page.getByRole('textbox').last().click()
    await page.keyboard.type('/worktrees')
    await page.getByText('Show projects, their worktrees and agent tasks').click()
    await page.getByText(/shop \(acme\/shop\)/).first().click()
    await page.getByText(/main \(primary\)[^]*"Payments"[^]*"discount": .*conflicted/).last().waitFor()
  },

  async 'resolves a conflict once its markers are gone'(scene) {
    const { ui, host, repo } = scene
    await ui.choose('discount', 'Resolve conflict')
    await ui.button('Finish merge').click()
    assert.match(await ui.dialog.getByRole('alert').innerText(), /src\/cart\.js/)
    writeFiles(await ui.dialog.locator('code').innerText(), { 'src/cart.js': 'total = tax - discount\n' })
    await ui.submit('Finish merge')
    await ui.sees('discount', 'merged')
    assert.equal(host.git(repo, 'show', `${taskNamed(scene, 'discount').integration_branch}:src/cart.js`), 'total = tax - discount')
  },

  async 'cleans up, showing what would be lost, and restores'(scene) {
    const { ui } = scene
    await ui.choose('tax', 'Clean up')
    await ui.gone('tax')

    const { path } = taskNamed(scene, 'docs')
    writeFiles(path, { 'draft.md': 'Draft\n' })
    await ui.choose('docs', 'Clean up')
    assert.match(await ui.field('Uncommitted files').innerText(), /draft\.md/)
    assert.equal(await ui.field('Unmerged commits').getByRole('listitem').count(), 1)
    assert(await ui.button('Remove', ui.dialog).isDisabled())
    await ui.field('Remove this work').check()
    await ui.submit('Remove')
    await ui.gone('docs')
    assert(!existsSync(path))

    await ui.choose('shop', 'Restore from trash')
    await ui.field(/^docs/).check()
    await ui.submit('Restore')
    await ui.sees('docs', 'dirty')
    assert.equal(readFileSync(join(taskNamed(scene, 'docs').path, 'draft.md'), 'utf8'), 'Draft\n')
  },
}
