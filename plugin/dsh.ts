// The parts of DSH that the plugin touches. They are declared here because a linked checkout cannot import DSH.

import type { CrosstalkNode, CrosstalkSettings, Image, MatrixBridge, Model, Question, Refusal, Todo } from '../index.js'

export type Dispose = () => unknown

export interface Block {
  type: string
  text?: string
  [key: string]: unknown
}

export interface Message {
  id: string
  role: 'user'
  content: Block[]
  source: { kind: string; [key: string]: unknown }
}

export interface Chunk {
  type: string
  text?: string
}

export interface LogEvent {
  type: string
  /** Its place in the log, from 0. */
  seq: number
  time: number
  data: Partial<Message> & {
    message?: { content: Block[]; isError?: boolean; source: { callId?: string } }
    reason?: { kind: string; error?: { code?: string }; reason?: { kind?: string } }
    chunk?: Chunk
    callId?: string
    name?: string
    arguments?: string
    title?: string
    provider?: string
    model?: string
    policy?: string
    agentPreset?: string
    outcome?: string
    usage?: object
    todos?: Todo[]
    label?: string
    error?: unknown
    sourceCommandId?: string
    files?: { path: string; description?: string }[]
  }
}

export interface Header {
  id: string
  version: number
  cwd?: string
  origin?: string
  parentSession?: string
  agentPreset?: string
}

export interface Session {
  id: string
  header: Header
  /** The length of its log. */
  seq: number
  events?: readonly LogEvent[]
  snapshotEvents?(): readonly LogEvent[]
  append(type: 'approval/policy', data: { policy: string }): unknown
  requestHeader(): { config: { provider: string; model: string } } | undefined
}

export interface Agent {
  id: string
  status: 'idle' | 'running'
  session: Session
  ctx: Context & { tools: Tools; systemPrompt: { section(section: object): Dispose } }
  inbox: { nextTurn: readonly Message[]; nextStep: readonly Message[]; remove(id: string): boolean }
  followup(message: Message): void
  steer(message: Message): void
  inject(message: Message): void
  cancel(cause: { kind: string }, options: { keepInbox: boolean }): void
}

export interface Execution {
  name: string
  arguments: unknown
  callId: string
  rootCallId?: string
  agent: Agent
  signal: AbortSignal
}

export interface Tool {
  name: string
  description: string
  parameters: Record<string, unknown>
  output: { schema: Record<string, unknown>; render(args: unknown, value: unknown): Block[] }
  execute(args: unknown, execution: Execution): Promise<unknown>
}

export interface Tools {
  register(tool: Tool): Dispose
  get(name: string, scope?: object): Tool | undefined
}

export interface FileService {
  resolve(path: string, options?: { cwd?: string }): Promise<object>
  contains(parent: object, child: object): boolean
  stat(target: object): Promise<{ type: string } | undefined>
  readBytes(target: object, signal: AbortSignal | undefined, maxBytes: number): Promise<Uint8Array>
}

export interface Job {
  id: string
  label?: string
  finishedAt?: number
}

export interface Goal {
  id: string
  revision: number
  objective: string
  phase: string
  activation: string
  roundsStarted: number
  maxGoalRounds: number
  blockedReason?: { code: string; message: string }
}

export type GoalRef = Pick<Goal, 'id' | 'revision'>

export interface Schedule {
  id: string
  title?: string
  sessionId?: string
  scheduledAt: string
  lastDelivery?: { messageId: string }
}

export interface Workspace {
  id: string
  title: string
  path: string
  sessionIds: readonly string[]
  attachSession(id: string): Promise<void>
  detachSession(id: string): Promise<void>
}

export type RpcResult =
  { ok: true; value: unknown } | { ok: false; error: { code: string; message: string; details: object } }

export interface Frame {
  rpcId: string
  payload: { type: string; sessionId?: string; approvalId?: string; questionRpcId?: string; outcome?: string } & Asking
}

/** An approval or a set of questions. */
export interface Asking {
  agent?: Agent
  toolName?: string
  callId?: string
  reason?: string
  questions?: Question[]
  signal?: AbortSignal
}

export interface BrowserChannel {
  events: { mux(request: { rpcId: string; payload: object }, signal: AbortSignal): AsyncIterable<Frame> }
  respond(message: object): Promise<{ accepted: boolean }>
}

/** A row of DSH's list of conversations. */
export interface Summary {
  sessionId: string
  updatedAt: number
  cwd?: string
  origin?: string
  parentSessionId?: string
  projections?: {
    values: { title?: string | null; sessionListMetadata?: { blank: boolean; lastPromptAt: number | null } }
  }
}

export interface StoredLog {
  header: Header
  events: readonly LogEvent[]
}

/** Optional members are those that some DSH release lacks. Only `host.ts` probes for them. */
export interface Services {
  agents: { get(id: string): Agent | undefined; list(): Agent[] }
  agentPresets: {
    list(): Promise<{ id: string }[]>
    serviceFor<Name extends 'fs' | 'jobs' | 'skills'>(agent: Agent, name: Name): Services[Name] | undefined
  }
  agentDefaultModel: { currentSelection(): Model; saveSelection(model: Model): Promise<void> }
  apiProxy: Partial<BrowserChannel> & {
    sessions?: Record<string, (request: { rpcId: string; payload: object }) => Promise<{ result: RpcResult }>>
  }
  commands: {
    list(agent: Agent): readonly { name: string; description: string }[]
    execute(
      agent: Agent,
      line: string,
      attachments: [],
      signal: AbortSignal,
    ): Promise<{ result: { kind: string; text?: string } } | undefined>
  }
  permissionPresets: { defaultPreset: string; names: readonly string[] }
  sessionProjections: {
    snapshot(session: Session): {
      values: {
        plan?: { active: boolean; pending?: boolean }
        permissions?: { currentValue: string }
        todos?: Todo[] | null
        contextPressure?: { pressureTokens?: number; projectedTokens?: number; contextWindow?: number }
      }
    }
  }
  skills: {
    list(options: {
      cwd?: string
      scope: Agent
    }): Promise<{ name: string; description: string; invocation: { userInvocable: boolean } }[]>
  }
  attachments: { saveImage(image: Image): Promise<unknown> }
  llm: { resolveModelInfo(provider: string, model: string): Promise<{ inputModalities?: readonly string[] }> }
  approval: { config?: { policy?: string }; effectivePolicy(session: Session): string }
  connection: {
    rpc?: {
      handle?(
        channel: string,
        handler: (endpoint: string, payload: unknown) => Promise<RpcResult>,
        options: object,
      ): Dispose
    }
    fetch?: {
      register(route: {
        path: string
        methods: string[]
        requestBody: string
        fetch: (request: Request) => Promise<Response>
      }): Dispose
    }
  }
  credentials: {
    resolve(name: string): Promise<{ value: string } | undefined>
    describe(name: string): Promise<{ configured: boolean; writable: boolean }>
    set(name: string, value: string): Promise<void>
    unset(name: string): Promise<void>
  }
  /** Ours: the settings card lists and renames the other row's peers. */
  crosstalk: Pick<CrosstalkNode, 'peers' | 'ownRefs' | 'rename'>
  /** Ours: what the node is started with. Providing it anew starts the node anew. */
  crosstalkConfig: CrosstalkSettings
  /** Ours: the card edits that, even while the node cannot start. */
  crosstalkSettings: { current(): CrosstalkSettings; save(changes: object): Promise<Refusal | null> }
  /** Ours: remote crosstalk borrows the other row's connection. */
  dshMatrix: Pick<MatrixBridge, 'carry'>
  dshSpeech: {
    synthesize(
      request: { sessionId: string; text: string },
      signal: AbortSignal,
    ): Promise<{ mediaType?: unknown; data?: unknown } | undefined>
  }
  fs: FileService
  goals: {
    get(agent: Agent): Goal | undefined
    pause(agent: Agent, goal: GoalRef): unknown
    resume(agent: Agent, goal: GoalRef): unknown
    edit(agent: Agent, goal: GoalRef, change: Pick<Goal, 'maxGoalRounds'>): unknown
  }
  schedule: {
    catalog?(): Promise<Schedule[]>
    list(request: { sessionId: string }): Promise<Schedule[]>
    delete(request: { sessionId: string; id: string }): Promise<unknown>
  }
  jobs: {
    list(caller: Agent | string): Job[]
    kill(id: string, caller: Agent | string): unknown
    remove?: unknown
  }
  loader: { await(): Promise<unknown> }
  sessionController: { resolveAgent(id: string): Promise<{ agent?: Agent; error?: { code?: string } }> } & Record<
    'list' | 'create' | 'rename' | 'selectModel' | 'modelCatalog',
    (payload: object, signal: AbortSignal) => Promise<unknown>
  >
  sessionPersistence: { inspect?(id: string): Promise<{ meta: Header; events: readonly LogEvent[] }> }
  sessionQuery: { observeSession?(id: string, options: object): Promise<StoredLog & Disposable> }
  sessions: { flush(session: Session): Promise<unknown> }
  settings: {
    documentPath?: string
    describe?(): { ns: string; value?: { preference?: string } }[]
    /** Up to 0.1.5. It throws for a text that DSH would not load. */
    parse?(text: string): Record<string, unknown>
    register?(namespace: string, schema: unknown, options: object): { get(): unknown }
    mutate(namespace: string, changes: { op: 'set'; path: string[]; value: unknown }[]): Promise<unknown>
  }
  tools: Tools
  typert: { lookups: { get(name: 'agent'): { resolve(id: string): Promise<Agent | undefined> } | undefined } }
  workspaceRegistry: {
    get(id: string): Workspace | undefined
    list(): Workspace[]
    create(path: string): Promise<Workspace>
    delete(id: string): Promise<unknown>
    archiveSession(id: string): Promise<unknown>
    archivedSessionIds: readonly string[]
  }
}

export interface Events {
  'agent/created': (payload: { agent: Agent }) => void
  'agent/assistant-stream': (payload: { frame: { chunk?: Chunk } }) => void
  'agent/disposed': (payload: { agent: Agent }) => void
  'agent/status': (payload: { agent: Agent; status: Agent['status'] }) => void
  'agent/pre-step': (
    payload: { agent: Agent; step: number },
    next: () => Promise<{ messages?: Message[] }>,
  ) => Promise<{ messages?: Message[] }>
  'agent/inbox/inserted': (payload: { agent: Agent; message: Message }) => void
  'agent/inbox/discarded': (payload: { agent: Agent; message: Message }) => void
  'approval/request': (request: Asking, next: () => Promise<unknown>) => Promise<unknown>
  'user-questions/request': Events['approval/request']
  'domain/changed': (change: { domain: string }) => void
  'goal/changed': (payload: { agent: Agent; change: { operation: string; ref: GoalRef } }) => void
  'schedule/changed': () => void
  'tools/result': (execution: Execution, result: { value?: unknown }) => void
  'session/event': (session: Session, event: LogEvent) => void
  'credentials/updated': (name: string) => void
  'credentials/reference-updated': (name: string) => void
  'settings/document-updated': (namespace: string) => void
  'tools/pre-execute': (
    execution: Execution,
    next: () => Promise<{ kind: string; reason?: string }>,
  ) => Promise<{ kind: string; reason?: string }>
}

export interface Context {
  baseUrl: string
  /** What is registered there outlasts our rows. */
  root: Context
  get<Name extends keyof Services>(name: Name): Services[Name] | undefined
  inject(names: string[], start: (ctx: Context) => unknown): unknown
  provide<Name extends keyof Services>(name: Name, service: Services[Name]): Dispose
  effect(start: () => Dispose): Dispose
  on<Name extends keyof Events>(name: Name, listener: Events[Name], options?: { prepend: boolean }): Dispose
}
