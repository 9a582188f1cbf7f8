import assert from 'node:assert/strict'
import { randomUUID } from 'node:crypto'

/** Drives the web profile through the API that its page uses. */
export class WebClient {
  static async connect(url, model) {
    const login = await fetch(url, { redirect: 'manual' })
    const cookie = login.headers.getSetCookie()[0]?.split(';')[0] ?? ''
    // Hosts after rc.8 have a login, and with it another shape of API.
    return Object.assign(new WebClient(), { url, origin: new URL(url).origin, cookie, hasLogin: cookie !== '', model })
  }

  /** Posts the host's envelope to `channel/method`, and gives the response. */
  post(channel, method, payload, headers = {}) {
    return fetch(`${this.origin}${channel}/${method}`, {
      method: 'POST',
      headers: { 'content-type': 'application/json', cookie: this.cookie, ...headers },
      body: JSON.stringify({ type: 'client-request', rpcId: randomUUID(), method, payload }),
    })
  }

  /** Calls one of the host's own methods by its rc.8 name, such as `session.create`. */
  async api(method, request) {
    const args = method === 'session.list' ? { _request: request } : { request }
    const response = await (this.hasLogin ? this.post('/api', method.replace('.', '/'), { args }) : this.post('/api', method, request))
    const { result } = await response.json()
    assert(result.ok, `${method}: ${JSON.stringify(result)}`)
    return result.value
  }

  /** Registers `path` as a workspace, opens a session there and gives its id. */
  async createSession(path) {
    const { workspace } = await this.api('workspace.create', { path })
    return (await this.api('session.create', { workspaceId: workspace.workspaceId })).sessionId
  }

  /** Sends a user's message and gives the session's scripted agent. */
  async prompt(sessionId, text = 'Follow the script.') {
    const request = { sessionId, mode: 'queue', content: [{ type: 'text', text }] }
    await this.api('session.prompt', this.hasLogin ? { ...request, requestId: randomUUID() } : request)
    return this.model.session(sessionId)
  }

  /** A new session in `path`, prompted. */
  async agentIn(path, text) {
    return this.prompt(await this.createSession(path), text)
  }
}
