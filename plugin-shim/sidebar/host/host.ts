// All that differs in the page between dsh 0.1.0-rc.8 and 0.2. Each test is for a feature, never for a version.
import * as primitives from '@deepseek-ai/dsh-client-ui-primitives'
import { type FC, useMemo } from 'react'
import type { Binding, Context, Navigation, Result, SlotProps } from './types'

const CHANNEL = 'dsh-worktree'

export type Mark = 'waiting' | 'running' | 'unseen'

export interface Session {
  id: string
  title: string
  cwd?: string
  blank: boolean
  current: boolean
  updatedAt: number
  mark?: Mark
}

export type Icon = FC<{ size?: number }>

/** Icons are named by size until 0.2, and by weight from then on. */
export function hostIcon(name: string, size = 16): Icon {
  const icons = primitives as unknown as Record<string, Icon>
  return icons[`Icon${name}${size}`] ?? icons[`Icon${name}Regular`]
}

function unwrap<T>(result: Result<T>): T {
  if (!result.ok) throw new Error(result.error.message)
  return result.value
}

export class Host {
  constructor(private readonly ctx: Context) {}

  /** Later hosts moved navigation out of `workspaces`, and plugins' endpoints under `/api`. */
  private get isEarly(): boolean {
    return this.ctx.workspaces.startSession !== undefined
  }

  get navigation(): Navigation {
    return this.isEarly ? (this.ctx.workspaces as Navigation) : this.ctx.get('uiWorkspace')
  }

  get workspaces(): Context['workspaces'] {
    return this.ctx.workspaces
  }

  async post<T>(endpoint: string, payload: object, signal?: AbortSignal): Promise<T> {
    const [channel, path] = this.isEarly ? [`/${CHANNEL}`, endpoint] : ['/api', `${CHANNEL}/${endpoint}`]
    return unwrap(await this.ctx.connection.rpc.call<T>(channel, path, payload, signal))
  }

  /** A new session may reach the page after the answer that names it, and cannot be opened before. */
  openSession(id: string): void {
    const { sessions } = this.ctx
    if (!sessions.list.getSnapshot().byId[id]) {
      const stop = sessions.list.subscribe(() => {
        stop()
        this.openSession(id)
      })
    } else if (this.isEarly) sessions.open?.(id)
    else this.navigation.openSession?.(id)
  }

  async renameSession(id: string, title: string): Promise<void> {
    const { sessions } = this.ctx
    const rename = ({ binding }: { binding: Binding }) => binding.session.rename(title)
    unwrap(await (sessions.using ? sessions.using(id, { source: 'workspaceOperation' }, rename) : rename({ binding: sessions.binding(id) })))
  }

  /** Matching snippets by session id. Rejects where the host's content search is off. */
  async searchContent(query: string, signal: AbortSignal): Promise<Map<string, string>> {
    const { items } = unwrap(await this.ctx.sessions.search(query, signal))
    return new Map(items.map(({ sessionId, snippet }) => [sessionId, snippet]))
  }
}

/** The sessions that a person would look for, newest first, from the host's pushed stores. */
export function useSessions(props: SlotProps): Session[] {
  const list = props.useSessions((state) => state)
  const pending = props.useSessionPendingInteraction?.((state) => state)
  const statuses = props.useSessionStatus?.((state) => state)
  return useMemo(() => {
    const sessions = list.ids.flatMap((id): Session[] => {
      const row = list.byId[id]
      const current = list.current === id || Boolean(row.retainedBy?.mainView)
      if (row.origin === 'subagent' || (row.blank && !current)) return []
      const status = statuses?.get(id)
      let mark: Mark | undefined
      if (row.pendingInteraction || pending?.has(id) || status?.pendingInteraction) mark = 'waiting'
      else if (status?.running ?? row.running) mark = 'running'
      else if (status?.completionUnread ?? row.completed) mark = 'unseen'
      return [{ id, title: row.displayTitle, cwd: row.cwd, blank: row.blank, current, updatedAt: row.updatedAt, mark }]
    })
    return sessions.sort((a, b) => b.updatedAt - a.updatedAt)
  }, [list, pending, statuses])
}
