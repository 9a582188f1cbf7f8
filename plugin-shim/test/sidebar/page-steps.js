import assert from 'node:assert/strict'
import { join } from 'node:path'
import { askPlugin, postToPlugin, SidebarPage } from './browser.js'

const SESSIONS = 16

export const pageSteps = {
  async "refuses another origin, and paths outside the host's workspaces"({ web, host, repo }) {
    assert.equal((await postToPlugin(web, 'lineage', {})).status, 200)
    assert.equal((await postToPlugin(web, 'lineage', {}, { origin: 'http://elsewhere.invalid' })).status, 403)
    const refusal = async (endpoint, payload) => (await askPlugin(web, endpoint, payload)).refusal.code
    const stranger = host.repo('stranger')
    assert.equal(await refusal('repo-info', { repoPath: stranger }), 'repo_not_allowed')
    assert.equal(await refusal('worktree-create', { repoPath: stranger, branch: 'x', caller: { session_id: 's', cwd: stranger } }), 'repo_not_allowed')
    assert.equal(await refusal('worktree-create', { repoPath: repo, branch: 'x', path: join(host.root, 'outside') }), 'repo_not_allowed')
    assert.equal(await refusal('session-summaries', { sessionIds: 'all' }), 'invalid_params')
  },

  async 'speaks Chinese, and follows the dark theme'({ browser, web, ui }) {
    const chinese = await SidebarPage.open(browser, web, { locale: 'zh-CN', colorScheme: 'dark' })
    await chinese.sees('discount', '已合并')
    await chinese.row('其他工作区').waitFor()
    const redOfText = (sidebar) => sidebar.row('shop').evaluate((row) => Number(getComputedStyle(row).color.match(/\d+/)[0]))
    assert((await redOfText(chinese)) > 200 && (await redOfText(ui)) < 50)
    await chinese.page.close()
  },

  async 'makes no request for each row'({ ui, page, web, agent, byHand }) {
    await ui.row('Other workspaces').click()
    await ui.row('main').click()
    for (let n = 0; n < SESSIONS; n++) {
      const request = { sourceSessionId: agent.id, mode: 'focus', summary: `Summary ${n}`, title: `Session ${n}`, cwd: byHand }
      assert.deepEqual((await askPlugin(web, 'session-fork', request)).problems, [])
    }
    await page.reload()
    await ui.sees(`Session ${SESSIONS - 1}`, `Summary ${SESSIONS - 1}`)
    ui.requests.length = 0
    await ui.row(`Show ${SESSIONS - 5} more`).click()
    await ui.sees('Session 0', 'Summary 0')
    assert.deepEqual(ui.requests.filter((name) => name === 'session-summaries'), ['session-summaries'])

    ui.requests.length = 0
    await page.reload()
    await ui.sees(`Session ${SESSIONS - 1}`, `Summary ${SESSIONS - 1}`)
    const byEndpoint = Object.groupBy(ui.requests, (name) => name)
    assert.deepEqual(Object.keys(byEndpoint).sort(), ['changes', 'lineage', 'session-summaries', 'tasks'])
    // The host's stores arrive one by one, and each may cause a refresh.
    assert(Object.values(byEndpoint).every(({ length }) => length <= 4), `requests for a whole tree: ${ui.requests}`)
  },

  async "gives the host's list back when `sidebar` is off"({ page, host }) {
    host.configure({ sidebar: false })
    await page.locator('.dwt').waitFor({ state: 'detached' })
    await page.getByText('Workspaces', { exact: true }).waitFor()
  },
}
