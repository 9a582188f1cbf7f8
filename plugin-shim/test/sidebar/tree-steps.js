import assert from 'node:assert/strict'
import { existsSync } from 'node:fs'
import { join } from 'node:path'

export const treeSteps = {
  async 'groups sessions by project and worktree'({ ui }) {
    await ui.sees('Fix the cart', /The cart adds up now\.$/)
    await ui.row('Fix the cart').click()
    await ui.gone('New session')
    assert.deepEqual(await ui.outline(), ['shop', '  main', '    Fix the cart', '  hotfix', 'Other workspaces', '  notes', '    Sort my notes'])
    await ui.sees('shop', 'acme/shop')
    await ui.sees('main', 'primary')
    assert.match(await ui.row('Sort my notes').locator('time').innerText(), /^(now|\d+min)$/)
  },

  async 'keeps both levels folded after a reload'({ ui, page }) {
    await ui.row('main').click()
    await ui.row('Other workspaces').click()
    await page.reload()
    await ui.row('hotfix').waitFor()
    assert.deepEqual(await ui.outline(), ['shop', '  main', '  hotfix', 'Other workspaces'])
    assert(!(await page.locator('.dwt').innerText()).includes('adds up'))
    await ui.row('main').click()
    await ui.row('Other workspaces').click()
    await ui.sees('Sort my notes', 'Sorted by date.')
  },

  async 'searches'({ ui, page }) {
    await ui.button('Search').click()
    await page.keyboard.type('CART')
    await ui.gone('hotfix')
    assert.deepEqual(await ui.outline(), ['shop', '  main', '    Fix the cart'])
    await ui.row('main').click()
    await ui.gone('Fix the cart')
    await page.getByRole('searchbox').fill('cartwheel')
    await page.getByText('Nothing matches.').waitFor()
    await page.keyboard.press('Escape')
    await ui.row('Fix the cart').waitFor()
  },

  async 'works by keyboard'({ ui, page }) {
    const focused = () => page.evaluate(() => document.activeElement.ariaLabel ?? document.activeElement.textContent)
    const press = async (...keys) => {
      for (const key of keys) await page.keyboard.press(key)
      return focused()
    }
    await ui.button('Add workspace', page.locator('.dwt')).focus()
    assert.equal(await press('Tab', 'Home'), 'shop')
    assert.equal(await press('ArrowDown', 'ArrowLeft'), 'main')
    await ui.gone('Fix the cart')
    assert.equal(await press('ArrowRight', 'ArrowRight'), 'Fix the cart')
    assert.equal(await press('End'), 'Sort my notes')
    await press('Enter')
    await ui.row('Sort my notes').and(page.locator('[aria-selected=true]')).waitFor()

    // The host moves the focus to the opened session's composer.
    await page.getByRole('textbox').and(page.locator(':focus')).waitFor()
    await ui.row('hotfix').focus()
    await press('Shift+F10')
    await page.locator('[role=menuitem]:focus').waitFor()
    assert.equal(await press('ArrowDown', 'ArrowDown'), 'Edit note')
    await press('Enter')
    await ui.field('Note').and(page.locator(':focus')).waitFor()
    assert.equal(await press('Tab', 'Tab', 'Tab'), 'Close')
    await press('Escape')
    await ui.row('hotfix').and(page.locator(':focus')).waitFor()
  },

  async 'collapses to a centred column with the same clicks'({ ui, page }) {
    await page.getByRole('button', { name: /collapse sidebar/i }).click()
    await page.locator('.dwt-rail').waitFor()
    assert.match(await ui.tooltipOf('shop'), /acme\/shop/)
    await ui.row('Fix the cart').click()
    await ui.row('Fix the cart').and(page.locator('[aria-selected=true]')).waitFor()
    const centres = await page.locator('.dwt-rail :is([role=treeitem], button) > :first-child, [aria-label="Open sidebar"]').evaluateAll((icons) =>
      icons.map((icon) => Math.round(icon.getBoundingClientRect().x + icon.getBoundingClientRect().width / 2)),
    )
    assert(centres.length > 8 && Math.max(...centres) - Math.min(...centres) <= 1, `not one column: ${centres}`)
    await ui.choose('shop', 'New worktree')
    await ui.submit('Cancel')
    await page.getByRole('button', { name: /open sidebar/i }).click()
    await ui.sees('main', 'primary')
  },

  async 'adds a workspace, and removes its record'({ ui, page, host }) {
    await ui.button('Add workspace', page.locator('.dwt')).click()
    await ui.dialog.getByRole('group', { name: 'Folders' }).getByRole('button', { name: /home/i }).first().waitFor()
    await ui.field('New folder’s name').fill('sketches')
    await ui.button('New folder').click()
    await ui.button('sketches', ui.dialog).waitFor()
    await ui.submit('Add')
    await ui.row('New session').waitFor()
    await ui.row('Fix the cart').click()
    await ui.choose('sketches', 'Remove from list')
    await ui.submit('Remove')
    await ui.gone('sketches')
    assert(existsSync(join(host.home, 'sketches')))
  },
}
