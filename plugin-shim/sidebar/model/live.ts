// Keeps the page's copy of the daemon's projects and tasks current.
import type { Store } from '../host/types'
import { type Call, messageOf } from './api'

const RETRY_MS = 2000
/** A merge changes the state several times; one refresh covers them. */
const SETTLE_MS = 100

const sleep = (ms: number) => new Promise((resolve) => setTimeout(resolve, ms))

export interface Loaded<T> {
  value?: T
  problem?: string
}

/** A value that is loaded on demand, one request at a time. A failure keeps the last value. */
export class Resource<T> implements Store<Loaded<T>> {
  private state: Loaded<T> = {}
  private readonly listeners = new Set<() => void>()
  private loading = false
  private stale = false

  constructor(private readonly load: () => Promise<T>) {}

  getSnapshot = () => this.state

  subscribe = (listener: () => void) => {
    this.listeners.add(listener)
    return () => void this.listeners.delete(listener)
  }

  async refresh(): Promise<void> {
    this.stale = true
    if (this.loading) return
    this.loading = true
    while (this.stale) {
      this.stale = false
      this.state = await this.load().then(
        (value) => ({ value }),
        (error) => ({ value: this.state.value, problem: messageOf(error) }),
      )
      for (const listener of this.listeners) listener()
    }
    this.loading = false
  }
}

/**
 * Calls `onChange` at once and after each of the daemon's notifications, until `stop`.
 * A hidden tab lets go of its request: a browser has six connections to a host, for all tabs.
 */
export async function followChanges(call: Call, stop: AbortSignal, onChange: (sidebar: boolean) => void): Promise<void> {
  let since: string | undefined
  while (!stop.aborted) {
    const round = new AbortController()
    const signal = AbortSignal.any([stop, round.signal])
    document.addEventListener('visibilitychange', () => round.abort(), { signal })
    if (document.hidden && since) {
      await new Promise((resolve) => signal.addEventListener('abort', resolve))
      continue
    }
    try {
      const { revision, sidebar } = await call('changes', { since }, signal)
      if (revision !== since) onChange(sidebar)
      since = revision
      await sleep(SETTLE_MS)
    } catch {
      // The host is restarting or the plugin reloading, and the host shows that itself.
      if (!signal.aborted) await sleep(RETRY_MS)
    }
    round.abort()
  }
}
