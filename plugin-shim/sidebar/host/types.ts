// The parts of the host's page that the sidebar uses. A member that only some hosts have is optional.

export interface Store<T> {
  subscribe(listener: () => void): () => void
  getSnapshot(): T
}

export type Result<T> = { ok: true; value: T } | { ok: false; error: { message: string } }

export interface HostSession {
  id: string
  displayTitle: string
  cwd?: string
  origin?: 'subagent'
  blank: boolean
  running: boolean
  updatedAt: number
  pendingInteraction?: string
  completed?: boolean
  retainedBy?: { mainView?: number }
}

export interface SessionList {
  ids: string[]
  byId: Record<string, HostSession>
  current?: string
}

export interface Workspace {
  workspaceId: string
  path: string
  title: string
}

export interface WorkspaceList {
  items: Workspace[]
  archivedSessionIds: string[]
}

export interface Folder {
  name: string
  path: string
  hidden: boolean
}

export interface Listing {
  path: string
  crumbs: Folder[]
  entries: Folder[]
}

export interface Navigation {
  openSession?(id: string): void
  startSession(workspaceId: string): void
  archiveSession(id: string): Promise<void>
  unarchiveSession?(id: string): Promise<void>
  pickDirectory(): Promise<string | null>
  listDirectory(path?: string): Promise<Listing>
  createDirectory(parent: string, name: string): Promise<string>
}

export interface Binding {
  session: { rename(title: string): Promise<Result<unknown>> }
}

export interface Context {
  get(service: 'uiWorkspace'): Navigation
  effect(setUp: () => () => void): void
  locale: { register(namespace: string, dictionaries: object): () => void }
  slots: { inject(name: string, register: () => () => void): () => void; register(slot: object, component: unknown): () => void }
  connection: { rpc: { call<T>(channel: string, endpoint: string, payload: object, signal?: AbortSignal): Promise<Result<T>> } }
  workspaces: Partial<Navigation> & {
    list: Store<WorkspaceList>
    create(input: { path: string }): Promise<Workspace>
    rename(workspaceId: string, title: string): Promise<unknown>
    delete(workspaceId: string): Promise<void>
  }
  sessions: {
    list: Store<SessionList>
    open?(id: string): void
    binding(id: string): Binding
    using?<T>(id: string, options: { source: string }, use: (reference: { binding: Binding }) => T): T
    search(query: string, signal: AbortSignal): Promise<Result<{ items: { sessionId: string; snippet: string }[] }>>
  }
}

export type Selector<T> = <Part>(select: (state: T) => Part) => Part

export interface SlotProps {
  wide: boolean
  expandSidebar(): void
  t(key: string, values?: Record<string, string | number>): string
  useSessions: Selector<SessionList>
  useWorkspaces: Selector<WorkspaceList>
  useSessionPendingInteraction?: Selector<Map<string, unknown>>
  useSessionStatus?: Selector<Map<string, { running: boolean; pendingInteraction?: unknown; completionUnread: boolean }>>
}
