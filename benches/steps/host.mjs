// The least of a dsh host that the real plugin runs in. Each line of input calls a tool, and the
// reply says how long its `execute` took. Usage: node host.mjs DAEMON SESSION, in the repository.

import { createInterface } from 'node:readline'
import { apply } from '../../plugin-shim/index.js'

/** @typedef {{ name: string, execute: (args: object, execution: object) => Promise<object> }} Tool */

const [daemonPath, sessionId] = process.argv.slice(2)
/** @type {Map<string, Tool>} */
const tools = new Map()
/** @type {(() => unknown)[]} */
const disposers = []

// No optional service exists here, so the parts of the plugin that wait for one never start.
const ctx = {
  tools: { register: (/** @type {Tool} */ tool) => tools.set(tool.name, tool) },
  effect: (/** @type {() => () => unknown} */ start) => disposers.push(start()),
  logger: console,
  get() {},
  inject() {},
  provide() {},
}
const agent = { ctx, session: { header: { id: sessionId, cwd: process.cwd() } } }

/** @param {{ id: number, method: string, params: object }} request */
async function answer({ id, method, params }) {
  const execution = { agent, name: method, signal: new AbortController().signal }
  try {
    const started = process.hrtime.bigint()
    const result = await tools.get(method).execute(params, execution)
    return { id, result, nanoseconds: Number(process.hrtime.bigint() - started) }
  } catch (error) {
    return { id, error: String(error) }
  }
}

await apply(ctx, { daemonPath })
for await (const line of createInterface({ input: process.stdin })) {
  void answer(JSON.parse(line)).then((reply) => process.stdout.write(`${JSON.stringify(reply)}\n`))
}
await Promise.all(disposers.map((dispose) => dispose()))
