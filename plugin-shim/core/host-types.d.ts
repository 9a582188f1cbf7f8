// The parts of dsh that the plugin uses. The host's own packages cannot be a dependency: a second copy breaks its tools.

export interface TextBlock {
  type: 'text'
  text: string
}

export interface SessionEvent {
  type: string
  data: any
}

export interface Session {
  id: string
  header: { id: string; cwd: string; version?: number; parentSession?: string; delegationDepth?: number; agentPreset?: string }
  events: SessionEvent[]
  snapshotEvents?(): SessionEvent[]
  append(type: string, data: object): void
  requestHeader(): { config: { provider: string; model: string; reasoningEffort?: string } } | undefined
}

export interface Agent {
  id: string
  ctx: Context
  session: Session
  options: { provider?: string; model?: string; subagentDepth?: number }
  followup(message: object): void
  cancel(reason: { kind: string }): void
  whenIdle(): Promise<void>
}

/** One tool call. */
export interface Execution {
  name: string
  arguments: any
  agent?: Agent
  signal: AbortSignal
}

export interface Context {
  tools: { register(tool: object): () => void; get(name: string, agent?: Agent): { parameters: any } | undefined }
  agent?: Agent
  logger: { warn(text: string): void }
  /** An optional service, or undefined where the profile lacks it. */
  get(service: string): any
  inject(services: string[], mount: (scope: Context) => void): void
  provide(service: string, value: object): void
  effect(setUp: () => () => unknown): void
  on(event: string, listener: (...args: any[]) => unknown): () => void
}
