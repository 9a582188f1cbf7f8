import assert from 'node:assert/strict'
import { existsSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { eventually } from '../harness/scratch.js'

const MARKUP = '<img src=x onerror=alert(1)> {n}'

async function openDialog(ui) {
  await ui.row('shop').hover()
  await ui.button('New worktree').click()
}

export const worktreeSteps = {
  async 'makes a worktree on a new branch, from a remote-tracking one'({ ui, host, repo }) {
    const upstream = host.git(repo, 'commit-tree', 'HEAD^{tree}', '-p', 'HEAD', '-m', 'Upstream')
    host.git(repo, 'update-ref', 'refs/remotes/origin/next', upstream)
    await openDialog(ui)
    assert.equal(await ui.field('Start from').inputValue(), 'HEAD')
    await ui.field('Branch name').fill('no spaces')
    await ui.button('Create').click()
    assert.match(await ui.dialog.getByRole('alert').innerText(), /"no spaces"/)

    await ui.field('Branch name').fill('feature/pay')
    await ui.field('Start from').selectOption({ label: 'origin/next' })
    await ui.dialog.getByText('Advanced').click()
    const path = join(repo, '.worktree/feature/pay')
    assert.equal(await ui.field('Path').inputValue(), path)
    assert.equal(await ui.dialog.getByRole('radiogroup', { name: 'Icon' }).getByRole('radio').count(), 6)
    assert.equal(await ui.dialog.getByRole('radiogroup', { name: 'Colour' }).getByRole('radio').count(), 7)
    await ui.field(/^Name$/).fill('Payments')
    await ui.field('Goal').check()
    await ui.field('Purple').check()
    await ui.field('Note').fill('Ships in May')
    await ui.submit('Create')

    await ui.sees('Payments', 'feature/pay')
    await ui.row('Payments').locator('[data-icon=goal][data-color=purple]').waitFor({ state: 'attached' })
    assert.match(await ui.tooltipOf('Payments'), /Ships in May/)
    assert.equal(host.git(path, 'rev-parse', 'HEAD'), upstream)
    assert.equal(readFileSync(join(repo, '.gitignore'), 'utf8'), '.worktree/\n')
  },

  async 'makes a worktree of an existing branch, in a picked folder'({ ui, host, repo }) {
    host.git(repo, 'branch', 'release')
    await openDialog(ui)
    await ui.field('Existing branch').check()
    const branches = ui.dialog.getByRole('combobox')
    await branches.selectOption('release')
    assert.deepEqual(await branches.locator('option:disabled').allInnerTexts(), [
      'Choose a branch',
      'feature/pay (checked out in pay)',
      'hotfix (checked out in shop-hotfix)',
      'main (checked out in shop)',
    ])
    await ui.dialog.getByText('Advanced').click()
    await ui.field('Path').fill(join(host.root, 'outside'))
    await ui.button('Create').click()
    assert.match(await ui.dialog.getByRole('alert').innerText(), /outside your workspaces/)
    await ui.button('Browse…').click()
    await ui.button('src', ui.dialog).click()
    await eventually(async () => (await ui.field('Path').inputValue()) === join(repo, 'src/release'))
    await ui.submit('Create')
    await ui.row('release').waitFor()
    assert.equal(host.git(join(repo, 'src/release'), 'branch', '--show-current'), 'release')
  },

  async 'shows names and notes as text, and clears them'({ ui, page }) {
    await ui.row('hotfix').hover()
    await ui.button('Actions for hotfix').click()
    await page.getByRole('menuitem', { name: 'Rename' }).click()
    await ui.field(/^Name$/).fill(MARKUP)
    await ui.field('Red').check()
    await ui.submit('Save')
    await ui.choose(MARKUP, 'Edit note')
    await ui.field('Note').fill(`<b>${MARKUP}</b>`)
    await ui.submit('Save')
    await eventually(async () => (await ui.tooltipOf(MARKUP)).includes(`<b>${MARKUP}</b>`))
    assert.equal(await page.locator('.dwt :is(img, b)').count(), 0)

    await ui.choose(MARKUP, 'Rename')
    await ui.field(/^Name$/).fill('')
    await ui.submit('Save')
    await ui.row('hotfix').locator('[data-color=red]').waitFor({ state: 'attached' })
  },

  async 'starts a session in a worktree made by hand'({ ui, page, web, byHand }) {
    await ui.choose('hotfix', 'New session')
    await ui.row('New session').and(page.locator('[aria-selected=true]')).waitFor()
    const outline = await ui.outline()
    assert.equal(outline[outline.indexOf('  hotfix') + 1], '    New session')
    assert((await web.api('session.list', {})).items.some(({ cwd }) => cwd === byHand))
    await ui.row('Fix the cart').click()
  },

  async 'removes a record and leaves the folder'({ ui, page, repo }) {
    await ui.choose('release', 'Remove from list')
    await ui.submit('Remove')
    await ui.gone('release')
    await page.reload()
    await ui.row('hotfix').waitFor()
    assert.equal(await ui.row('release').count(), 0)
    assert(existsSync(join(repo, 'src/release/README.md')))
  },

  async "follows an agent's project_fork and worktree_remove"({ ui, web, agent, repo }) {
    const path = join(repo, '.worktree/spike')
    await web.prompt(agent.id, 'Try a spike')
    assert.match(await agent.call('project_fork', { name: 'spike', title: 'Spike' }), /register it as a workspace: done$/)
    await ui.sees('Spike', /^spike$/)
    await agent.call('worktree_remove', { path })
    await ui.gone('Spike')
    await agent.say('The cart adds up now.')
  },
}
