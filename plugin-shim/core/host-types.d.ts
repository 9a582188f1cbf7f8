// The parts of dsh that the plugin uses. The host's own packages cannot be a dependency: a second copy breaks its tools.

export interface TextBlock {
  type: 'text'
  text: string
}

export interface SessionEvent {
  seq: number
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
  options: { provider?: string; model?: string; reasoningEffort?: string; maxTokens?: number; subagentDepth?: number }
  inbox: { clear(): void }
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
  concludeTurn(): void
}

/** What a subagent provider is asked to start. `cwd` and `childId` are ours; the host passes them through. */
export interface ChildRequest {
  parent: Agent
  prompt: TextBlock[]
  label: string
  signal: AbortSignal
  cwd: string
  childId: string
  maxDepth?: number
  descriptor?: object
  agentOptions?: Agent['options']
  toolFilter?: object
  persona?: string
  outputSchema?: object
}

export interface ChildResult {
  output: { type: string; text?: string }[]
  stopReason: string
  structured?: unknown
  diagnostic?: string
}

export interface ChildRun {
  result: Promise<ChildResult>
  dispose(): Promise<void>
}

export interface JobOutcome {
  status: 'completed' | 'killed' | 'failed'
  /** Shown in the notice; the model has to ask for `text`. */
  detail?: string
  text: string
}

export interface Context {
  root: Context
  tools: {
    register(tool: object): () => void
    restrict(filter: object): () => void
    get(name: string, agent?: Agent): { parameters: any } | undefined
  }
  registry: { values(): Iterable<{ name?: string; fibers: Iterable<{ config: unknown }> }> }
  agent?: Agent
  logger: { warn(text: string): void }
  /** An optional service, or undefined where the profile lacks it. */
  get(service: string): any
  inject(services: string[], mount: (scope: Context) => void): void
  provide(service: string, value: object): void
  effect(setUp: () => () => unknown): void
  on(event: string, listener: (...args: any[]) => unknown): () => void
}
