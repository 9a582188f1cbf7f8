// Times the first paint of 20 projects, 200 worktrees and 2,000 sessions on the real web profile.
import { cpus } from 'node:os'
import { join } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { Host } from '../harness/host.js'
import { askPlugin, converse, launchBrowser, PAGE_OPTIONS, SidebarPage } from './browser.js'

const [PROJECTS, WORKTREES_EACH, SESSIONS_EACH, RUNS] = [20, 10, 10, 10]
const PAGE_START_MS = 2500

async function populate(host) {
  for (let p = 0; p < PROJECTS; p++) {
    const web = await host.serve()
    const repo = host.repo(`project-${p}`)
    const source = await converse(web, repo, 'First session', 'Done.')
    for (let w = 0; w < WORKTREES_EACH; w++) {
      const cwd = w === 0 ? repo : join(repo, `.worktree/feature-${w}`)
      if (w > 0) host.git(repo, 'worktree', 'add', '--quiet', cwd)
      for (let s = w === 0 ? 1 : 0; s < SESSIONS_EACH; s++) {
        const fork = { sourceSessionId: source.id, mode: 'focus', summary: 'The last message.', title: `Session ${s}`, cwd }
        const { refusal } = await askPlugin(web, 'session-fork', fork)
        if (refusal) throw new Error(refusal.message)
      }
    }
    // Stored sessions, as after a restart, and not 2,000 live agents.
    await host.stop()
  }
}

/** In the page: notes the end of the first frame that shows worktrees with their sessions. */
function notePaint() {
  performance.setResourceTimingBufferSize(10_000)
  const observer = new MutationObserver(() => {
    if (!document.querySelector('[data-kind=project]') || !document.querySelector('[data-kind=more]')) return
    observer.disconnect()
    requestAnimationFrame(() => setTimeout(() => (globalThis.paintedAt = performance.now())))
  })
  observer.observe(document, { childList: true, subtree: true })
}

/** In the page: the paint counts from the last byte of the data that it needs. Undefined until all is in. */
function readTimes() {
  const first = (name) => performance.getEntriesByType('resource').find((entry) => entry.name.includes(name))
  const [lineage, sessions, tails] = ['/lineage', '/session.list', '/session-summaries'].map(first)
  if (!globalThis.paintedAt || !lineage || !sessions || !tails) return undefined
  return { paint: globalThis.paintedAt - Math.max(lineage.responseEnd, sessions.responseEnd), lineage: lineage.duration, tails: tails.duration }
}

/**
 * The host needs nearly as long to list this many sessions as its page will wait, so it is asked once.
 * Its answer reaches each load after the page has started, as it would from the host.
 */
async function replayListing(context, value) {
  await context.route('**/session.list', async (route) => {
    await sleep(PAGE_START_MS)
    await route.fulfill({ json: { type: 'server-response', rpcId: route.request().postDataJSON().rpcId, result: { ok: true, value } } })
  })
}

function spread(values) {
  const sorted = values.map(Math.round).sort((a, b) => a - b)
  return `median ${sorted[sorted.length >> 1]}, range ${sorted[0]} to ${sorted.at(-1)}`
}

const cleanups = []
try {
  const host = await Host.install({ after: (cleanup) => cleanups.push(cleanup) }, { profile: 'web' })
  await populate(host)
  const web = await host.serve()
  const asked = performance.now()
  const listing = await web.api('session.list', {})
  const listingMs = Math.round(performance.now() - asked)
  const browser = await launchBrowser()
  cleanups.unshift(() => browser.close())
  const context = await browser.newContext(PAGE_OPTIONS)
  await replayListing(context, listing)
  const { page, requests } = await SidebarPage.open({ newPage: () => context.newPage() }, web)
  await page.addInitScript(notePaint)

  const runs = []
  for (let run = 0; run < RUNS; run++) {
    await page.getByText('The last message.').first().waitFor()
    requests.length = 0
    await page.reload()
    const times = await (await page.waitForFunction(readTimes, undefined, { polling: 500 })).jsonValue()
    runs.push({ ...times, requests: requests.length })
  }
  const { projects } = await askPlugin(web, 'lineage')
  const sessions = listing.items.filter(({ blank }) => !blank)
  console.log(`${projects.length} projects, ${projects.flatMap(({ worktrees }) => worktrees).length} worktrees, ${sessions.length} sessions`)
  console.log(`${RUNS} page loads on ${cpus()[0].model}, Chromium ${browser.version()}`)
  console.log(`the host's session.list, ms: ${listingMs}`)
  console.log(`data to paint, ms: ${spread(runs.map(({ paint }) => paint))}`)
  console.log(`the lineage request, ms: ${spread(runs.map(({ lineage }) => lineage))}`)
  console.log(`the session-summaries request, ms: ${spread(runs.map(({ tails }) => tails))}`)
  console.log(`requests to the plugin: ${spread(runs.map((run) => run.requests))}`)
} finally {
  for (const cleanup of cleanups) await cleanup()
}
