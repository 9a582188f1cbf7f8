// A stand-in for the model: an HTTP server whose answers a script gives, one step at a time.
import { EventEmitter, once } from 'node:events'
import { createServer } from 'node:http'
import { json } from 'node:stream/consumers'
import { chatCompletions, messages } from './model-formats.js'

/** The model's side of one session. */
class ScriptedAgent {
  #model
  #callCount = 0
  /** Requests that wait for an answer, oldest first. */
  waiting = []
  /** How many times the model has answered. */
  turns = 0

  constructor(model, id) {
    this.#model = model
    this.id = id
  }

  /** Waits until the host asks the model, and gives `{ model, system, tools, messages: [{ role, text }], text }`. */
  request() {
    return this.#model.until(() => this.waiting[0]?.request)
  }

  /** Calls one tool and gives the text that the model reads. A failure starts with `Error:`. */
  async call(name, args = {}) {
    return (await this.callAll([[name, args]]))[0]
  }

  /** Calls several tools in one message: `[[name, args], ...]`. */
  async callAll(calls) {
    const ids = await this.send(calls)
    const request = await this.request()
    return ids.map((id) => request.messages.find((message) => message.callId === id).text)
  }

  /** Like `callAll`, without waiting for the results. */
  async send(calls) {
    const numbered = calls.map(([name, args]) => ({ id: `call-${this.id}-${++this.#callCount}`, name, args }))
    await this.#answer({ calls: numbered })
    return numbered.map(({ id }) => id)
  }

  /** Runs a shell command through the host's sandboxed `bash` tool. */
  bash(command) {
    return this.call('bash', { command, description: 'Run a scripted command' })
  }

  /** Ends the turn with a reply. */
  say(text) {
    return this.#answer({ text })
  }

  async #answer(step) {
    await this.request()
    this.turns += 1
    this.waiting.shift().answer(step)
  }
}

export class ScriptedModel {
  #agents = new Map()
  #claimed = new Set()
  #events = new EventEmitter().setMaxListeners(0)
  #server = createServer((request, response) => this.#serve(request, response).catch(() => response.destroy()))
  #failure

  async listen() {
    await once(this.#server.listen(0, '127.0.0.1'), 'listening')
    this.url = `http://127.0.0.1:${this.#server.address().port}`
  }

  close() {
    this.fail(new Error('the scripted model was closed'))
    this.#server.close()
    this.#server.closeAllConnections()
  }

  /** The agent of a session whose id is known. */
  session(id) {
    if (!this.#agents.has(id)) this.#agents.set(id, new ScriptedAgent(this, id))
    return this.#agents.get(id)
  }

  /** Waits for a new agent, such as a child, whose prompt holds `cue`. */
  agentAsked(cue) {
    const isAsked = ({ waiting }) => waiting[0]?.request.messages.some(({ role, text }) => role === 'user' && text.includes(cue))
    return this.until(() => {
      const agent = [...this.#agents.values()].find((each) => each.turns === 0 && !this.#claimed.has(each) && isAsked(each))
      this.#claimed.add(agent)
      return agent
    })
  }

  /** Makes every wait reject with `error`, as when the host has ended; `undefined` undoes it. */
  fail(error) {
    this.#failure = error
    this.#events.emit('change')
  }

  async until(find) {
    for (;;) {
      const found = find()
      if (found) return found
      if (this.#failure) throw this.#failure
      await once(this.#events, 'change')
    }
  }

  async #serve(incoming, response) {
    const format = incoming.url.endsWith('/messages') ? messages : chatCompletions
    const request = format.read(await json(incoming))
    request.text = request.messages.map(({ text }) => text).join('\n')
    const answer = (step) => response.writeHead(200, { 'content-type': 'text/event-stream' }).end(format.write(step))
    // Only the host's request for a session title comes without tools.
    if (request.tools.length === 0) return answer({ text: 'Scripted session' })

    const agent = this.session(incoming.headers['x-deepseek-harness-session-id'])
    const entry = { request, answer }
    agent.waiting.push(entry)
    response.on('close', () => {
      agent.waiting = agent.waiting.filter((each) => each !== entry)
      this.#events.emit('change')
    })
    this.#events.emit('change')
  }
}
