// Chromium on the real web profile.
import { execFileSync } from 'node:child_process'
import { chromium } from 'playwright-core'

const PATIENCE_MS = 60_000
const STAY_OFFLINE = ['--disable-background-networking', '--disable-component-update', '--disable-sync', '--disable-quic', '--no-first-run']

export const PAGE_OPTIONS = { locale: 'en-US', viewport: { width: 1280, height: 1100 } }

export function launchBrowser() {
  const executablePath = process.env.CHROMIUM ?? execFileSync('sh', ['-c', 'command -v chromium'], { encoding: 'utf8' }).trim()
  return chromium.launch({ executablePath, args: STAY_OFFLINE })
}

/** Calls one of the plugin's endpoints as the page does, and gives the HTTP response. */
export const postToPlugin = (web, endpoint, payload, headers) =>
  web.hasLogin ? web.post('/api', `dsh-worktree/${endpoint}`, payload, headers) : web.post('/dsh-worktree', endpoint, payload, headers)

export const askPlugin = async (web, endpoint, payload = {}) => (await (await postToPlugin(web, endpoint, payload)).json()).result.value

/** A session with one finished turn. */
export async function converse(web, path, question, answer) {
  const agent = await web.agentIn(path, question)
  await agent.say(answer)
  return agent
}

export class SidebarPage {
  /** The plugin's endpoints that the page has called, in order. */
  requests = []
  errors = []

  static async open(browser, web, options) {
    const page = await browser.newPage({ ...PAGE_OPTIONS, ...options })
    const sidebar = Object.assign(new SidebarPage(), { page, dialog: page.getByRole('dialog') })
    page.setDefaultTimeout(PATIENCE_MS)
    page.on('pageerror', (error) => sidebar.errors.push(error.message))
    page.on('request', (request) => sidebar.requests.push(...(request.url().match(/(?<=\/dsh-worktree\/).*/) ?? [])))
    // Later hosts do not connect while the browser thinks that it is offline.
    await page.addInitScript(() => Object.defineProperty(navigator, 'onLine', { get: () => true }))
    await page.addLocatorHandler(page.getByRole('button', { name: /^(Continue|继续)$/ }), (welcome) => welcome.click())
    await page.goto(web.url)
    await page.locator('.dwt').waitFor()
    return sidebar
  }

  row(name) {
    return this.page.getByRole('treeitem', { name, exact: true })
  }

  button(name, within = this.page) {
    return within.getByRole('button', { name, exact: true })
  }

  field(label) {
    return this.dialog.getByLabel(label)
  }

  /** The rows on show, each indented by its level. */
  outline() {
    return this.page.getByRole('treeitem').evaluateAll((rows) => rows.map((row) => '  '.repeat(row.ariaLevel - 1) + row.ariaLabel))
  }

  /** Picks `action` from a row's right-click menu. */
  async choose(name, action) {
    await this.row(name).click({ button: 'right' })
    await this.page.getByRole('menuitem', { name: action, exact: true }).click()
  }

  async submit(name) {
    await this.button(name, this.dialog).click()
    await this.dialog.waitFor({ state: 'detached' })
  }

  async tooltipOf(name) {
    await this.row(name).hover({ position: { x: 10, y: 10 } })
    return this.page.getByRole('tooltip').filter({ hasText: name }).innerText()
  }

  /** Waits until a row shows `text`. */
  sees(name, text) {
    return this.row(name).getByText(text).waitFor()
  }

  gone(name) {
    return this.row(name).waitFor({ state: 'detached' })
  }
}
