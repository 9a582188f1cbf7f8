import assert from 'node:assert/strict'
import { eventually } from '../harness/scratch.js'
import { askPlugin } from './browser.js'

const mark = (ui, row, name) => ui.row(row).getByRole('img', { name })

async function fork({ ui, page, web }, action, newName) {
  await ui.choose('Fix the cart', action)
  await ui.row('Fix the cart (fork)').and(page.locator('[aria-selected=true]')).waitFor()
  await mark(ui, 'Fix the cart (fork)', 'Forked from Fix the cart').waitFor()
  await ui.choose('Fix the cart (fork)', 'Rename')
  await ui.field(/^Name$/).fill(newName)
  await ui.submit('Save')
  await ui.row(newName).waitFor()
  const [id] = Object.entries((await askPlugin(web, 'lineage')).forks).find(([, { mode }]) => mode === newName)
  assert.deepEqual(web.model.session(id).waiting, [], 'forking called the model')
  const forked = await web.prompt(id, 'Go on')
  const { messages } = await forked.request()
  await forked.say('Going on.')
  await ui.sees(newName, 'Going on.')
  return messages
}

export const sessionSteps = {
  async 'marks a session that runs, waits and has finished unseen'({ ui, page, web, repo }) {
    const agent = await web.agentIn(repo, 'Pick a colour')
    await mark(ui, 'Pick a colour', 'Running').waitFor()
    await agent.send([['ask_user_question', { questions: [{ id: 'colour', question: 'Which colour?', options: [{ label: 'Ochre' }, { label: 'Mauve' }] }] }]])
    await mark(ui, 'Pick a colour', 'Waiting for you').waitFor()
    await ui.row('main').click()
    await page.mouse.move(600, 600)
    await mark(ui, 'main', 'Waiting for you').waitFor()
    await ui.row('main').click()

    await ui.row('Pick a colour').click()
    await page.getByText('Ochre', { exact: true }).click()
    await page.getByRole('button', { name: /^submit/i }).click()
    await agent.request()
    await ui.row('Fix the cart').click()
    await agent.say('Ochre it is.')
    await mark(ui, 'Pick a colour', 'Finished').waitFor()
    await ui.sees('Pick a colour', 'Ochre it is.')
    await ui.row('Pick a colour').click()
    await mark(ui, 'Pick a colour', 'Finished').waitFor({ state: 'detached' })
  },

  async 'forks with the full history'(scene) {
    const messages = await fork(scene, 'Fork with full history', 'full')
    assert(messages.some(({ role, text }) => role === 'assistant' && text.includes('The cart adds up now.')))
  },

  async 'forks with a summary, and no model call'(scene) {
    const messages = await fork(scene, 'Fork with a summary', 'focus')
    assert(!messages.some(({ role }) => role === 'assistant'))
    assert(messages.some(({ text }) => /> Fix the cart[^]*> The cart adds up now\./.test(text)))
  },

  async 'archives a session, and brings it back where the host can'({ ui, host }) {
    await ui.choose('Pick a colour', 'Archive')
    await ui.gone('Pick a colour')
    await ui.button('Archived sessions').click()
    await eventually(async () => (await ui.outline()).join() === 'Pick a colour')
    const canBringBack = host.version.startsWith('0.2')
    if (canBringBack) {
      await ui.choose('Pick a colour', 'Bring back')
      await ui.gone('Pick a colour')
    } else assert.match(await ui.tooltipOf('Pick a colour'), /needs dsh 0\.2/)
    await ui.button('Archived sessions').click()
    await ui.row('shop').waitFor()
    assert.equal(await ui.row('Pick a colour').count(), canBringBack ? 1 : 0)
  },
}
