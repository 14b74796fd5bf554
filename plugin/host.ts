// Every difference between DSH releases, each behind a probe of what the host offers. See docs/developing.md.

import { randomUUID } from 'node:crypto'
import { existsSync, readFileSync, realpathSync } from 'node:fs'
import { createRequire } from 'node:module'
import { homedir } from 'node:os'
import { join, resolve } from 'node:path'
import type { Source } from '../index.js'
import type {
  Agent,
  Block,
  BrowserChannel,
  Chunk,
  Context,
  Dispose,
  Job,
  LogEvent,
  Message,
  RpcResult,
  Services,
  Session,
  StoredLog,
  Tool,
} from './dsh.js'
import { guarded, logError } from './log.js'

export class UnsupportedHost extends Error {
  constructor(lacking: string) {
    super(`DSH has no ${lacking}. Unless it is shutting down, dsh-parley does not understand this release`)
  }
}

export function service<Name extends keyof Services>(ctx: Context, name: Name): Services[Name] {
  const found = ctx.get(name)
  if (found === undefined) throw new UnsupportedHost(`${name} service`)
  return found
}

/** Loads the host's own copy of a package. A static import would fail in a linked checkout. */
export function hostPackage<Exports>(ctx: Context, name: string): Exports {
  return createRequire(ctx.baseUrl)(`@deepseek-ai/${name}`) as Exports
}

export function dshHome(): string {
  const named = process.env.DSH_HOME?.trim() ? process.env.DSH_HOME : join(homedir(), '.dsh')
  return resolve(named.replace(/^~(?=$|[/\\])/, homedir()))
}

export interface Schemas {
  any(): { default(value: unknown): { volatile?(): unknown } }
  object(fields: Record<string, unknown>): unknown
}

/** The values are the addon's to judge, so that a hand-edited file gets a status that names the key. */
function fields(schemas: Schemas, defaults: Record<string, unknown>): [string, { volatile?(): unknown }][] {
  return Object.entries(defaults).map(([key, value]) => [key, schemas.any().default(value)])
}

// Not a literal, because the package is the host's and is absent when this is compiled.
const SCHEMAS: string = '@deepseek-ai/schemastery'

/** The host's schemastery, before there is a context to ask. A linked checkout finds it beside DSH's own program. */
export async function loadSchemas(): Promise<Schemas | undefined> {
  return import(SCHEMAS)
    .then((module: { default: Schemas }) => module.default)
    .catch(() => createRequire(realpathSync(process.argv[1] ?? ''))(SCHEMAS) as Schemas)
    .catch(() => undefined)
}

/**
 * The row's `Config`, for hosts that edit volatile fields. The host cannot be asked yet, and its schemastery does not
 * tell: one that registers settings may have volatile fields too.
 */
export function volatileConfig(schemas: Schemas | undefined, defaults: () => Record<string, unknown>): unknown {
  if (!schemas?.any().default(null).volatile) return undefined
  try {
    return schemas.object(
      Object.fromEntries(fields(schemas, defaults()).map(([key, field]) => [key, field.volatile?.()])),
    )
  } catch {
    // A missing addon is reported when the row starts.
    return undefined
  }
}

const isVolatile = (value: unknown): value is { get(): unknown } =>
  typeof (value as { get?: unknown } | null | undefined)?.get === 'function'

const plainValues = (config: object): Record<string, unknown> =>
  Object.fromEntries(Object.entries(config).map(([key, value]) => [key, isVolatile(value) ? value.get() : value]))

/** Gives a function that reads the settings as they are saved now. */
export function registerSettings(
  ctx: Context,
  namespace: string,
  defaults: Record<string, unknown>,
  config: object = {},
): () => unknown {
  const settings = service(ctx, 'settings')
  if (settings.register) {
    const schemas = hostPackage<Schemas>(ctx, 'schemastery')
    const schema = schemas.object(Object.fromEntries(fields(schemas, defaults)))
    const scope = settings.register(namespace, schema, { base: plainValues(config), applies: 'live' })
    return () => scope.get()
  }
  const declared = Object.keys(defaults).every((key) => isVolatile(Reflect.get(config, key)))
  if (!declared) throw new UnsupportedHost('settings that we can edit')
  return () => plainValues(config)
}

/** Calls `changed` when the settings or a credential may have changed, by whatever means. */
export function watchSaves(ctx: Context, changed: () => void): void {
  for (const event of ['settings/document-updated', 'credentials/updated', 'credentials/reference-updated'] as const) {
    ctx.on(event, () => changed())
  }
}

/** Gives a function that tells which language was chosen in DSH, if any. Asking DSH for it describes every setting. */
export function watchLanguage(ctx: Context, changed: () => void): () => string | undefined {
  let language: string | undefined
  const read = guarded(() => {
    const before = language
    language = ctx
      .get('settings')
      ?.describe?.()
      .find(({ ns }) => ns === 'locale')?.value?.preference
    if (language !== before) changed()
  })
  ctx.on('settings/document-updated', (namespace) => namespace === 'locale' && queueMicrotask(read))
  // Its row may load after ours.
  booted(ctx).then(read, logError)
  return () => language
}

/**
 * The files that people edit by hand, each with a check by DSH's own parser, which throws. When an edit breaks one,
 * DSH keeps what it last read and tells no plugin.
 */
export function settingsFiles(ctx: Context, namespace: string): Map<string, () => void> {
  const settings = service(ctx, 'settings')
  const path = settings.documentPath
  if (!path) return new Map()
  if (settings.parse) {
    const check = (): void => {
      const section = existsSync(path) ? settings.parse?.(readFileSync(path, 'utf8'))[namespace] : undefined
      if (section !== undefined && section?.constructor !== Object) throw new Error('the section has no keys')
    }
    return new Map([[path, check]])
  }
  try {
    const boot = hostPackage<{ loadOptionalPatches?(program: string, path: string): void }>(ctx, 'dsh-app-boot')
    const patches = [path, join(dshHome(), 'cordis.patch.yml')]
    return new Map(patches.map((path) => [path, () => boot.loadOptionalPatches?.('dsh', path)]))
  } catch {
    // A release without that package can do without the check.
    return new Map()
  }
}

export type Endpoints = Record<string, (payload: unknown) => unknown>

export function serveRpc(ctx: Context, channel: string, endpoints: Endpoints): Dispose {
  const answer = async (endpoint: string, payload: unknown): Promise<RpcResult> => {
    try {
      if (!Object.hasOwn(endpoints, endpoint)) throw new Error('there is no such endpoint')
      return { ok: true, value: (await endpoints[endpoint]?.(payload)) ?? null }
    } catch (error) {
      return { ok: false, error: { code: 'internal', message: (error as Error).message, details: {} } }
    }
  }
  const { fetch: routes, rpc } = service(ctx, 'connection')
  if (routes) {
    const disposers = Object.keys(endpoints).map((endpoint) =>
      routes.register({
        path: `/api/${channel}/${endpoint}`,
        methods: ['POST'],
        requestBody: 'buffered',
        async fetch(request) {
          const body = (await request.json().catch(() => null)) as { rpcId?: string; payload?: unknown } | null
          if (!body) return new Response(null, { status: 400 })
          return Response.json({
            type: 'server-response',
            rpcId: body.rpcId,
            result: await answer(endpoint, body.payload),
          })
        },
      }),
    )
    return () => Promise.all(disposers.map((dispose) => dispose()))
  }
  if (!rpc?.handle) throw new UnsupportedHost('way to serve RPC')
  return rpc.handle(`/${channel}`, answer, { authority: 'loopback' })
}

export function eventsOf(session: Session): readonly LogEvent[] {
  const events = session.snapshotEvents?.() ?? session.events
  if (!events) throw new UnsupportedHost('way to read a live conversation')
  return events
}

/** The flag moved from the result's block to its message in log format 4. */
export function isFailedResult({ data: { message } }: LogEvent): boolean {
  return Boolean(message?.isError ?? message?.content[0]?.isError)
}

/** Up to 0.1.5 a model request that is cut off adds a stack to this reason, and DSH then cannot log the turn's end. */
export function stopTurn(agent: Agent): void {
  agent.cancel(Object.freeze({ kind: 'user' }), { keepInbox: true })
}

export function approvalPolicy(ctx: Context, agent: Agent): string {
  return ctx.get('approval')?.effectivePolicy(agent.session) ?? 'never'
}

/** From 0.2.1 the caller is named by its ID. */
export function jobsOf(ctx: Context, agent: Agent): { list(): Job[]; kill(id: string): unknown } {
  const jobs = ctx.get('agentPresets')?.serviceFor(agent, 'jobs') ?? ctx.get('jobs')
  const caller = jobs?.remove ? agent.id : agent
  return { list: () => jobs?.list(caller) ?? [], kill: (id) => jobs?.kill(id, caller) }
}

/** Reads a log without waking its conversation; undefined if there is no such conversation. */
export async function readLog(ctx: Context, id: string): Promise<StoredLog | undefined> {
  const live = ctx.get('agents')?.get(id)?.session
  if (live) return { header: live.header, events: eventsOf(live) }
  const query = ctx.get('sessionQuery')
  const persistence = ctx.get('sessionPersistence')
  try {
    if (query?.observeSession) {
      using observed = await query.observeSession(id, { projectionMode: 'none' })
      return { header: observed.header, events: observed.events }
    }
    if (persistence?.inspect) {
      const { meta, events } = await persistence.inspect(id)
      return { header: meta, events }
    }
  } catch (error) {
    const { code, message } = error as { code?: string; message?: string }
    if (code === 'SESSION_QUERY_SESSION_NOT_FOUND' || message === `session "${id}" not found`) return undefined
    throw error
  }
  throw new UnsupportedHost('way to read a stored conversation')
}

/** Resolves when every row has loaded. Before that a cold conversation cannot be woken. */
export async function booted(ctx: Context): Promise<void> {
  // Another row's failure is that row's to report.
  await ctx
    .get('loader')
    ?.await()
    .catch(() => {})
}

/** Runs `start` while the host has all these services, and says so if it boots without one. */
export function whenAvailable(ctx: Context, names: (keyof Services)[], start: (ctx: Context) => void): void {
  ctx.inject(names, guarded(start))
  booted(ctx)
    .then(() => names.forEach((name) => service(ctx, name)))
    .catch(logError)
}

/** The host's shared Agent, woken with its own preset and model if it is cold. */
export async function resolveAgent(ctx: Context, id: string): Promise<Agent> {
  const live = ctx.get('agents')?.get(id)
  if (live) return live
  await booted(ctx)
  const controller = ctx.get('sessionController')
  const lookup = ctx.get('typert')?.lookups.get('agent')
  if (!controller && !lookup) throw new UnsupportedHost('way to wake a conversation')
  const { agent, error } = controller ? await controller.resolveAgent(id) : { agent: await lookup?.resolve(id) }
  if (!agent) throw new Error(`DSH cannot wake ${id}: ${error?.code ?? 'it gave no Agent'}`)
  return agent
}

/** Before 0.2.1 a tool's result is wrapped in one block. */
export function resultBlocks({ data }: LogEvent): Block[] {
  const blocks = data.message?.content ?? []
  return blocks[0]?.type === 'tool-result' ? (blocks[0].content as Block[]) : blocks
}

/** Up to 0.1.2 the assistant's text comes as log events, and later as a stream of its own. */
export function* watchText(agent: Agent, more: (text: string) => void): Iterable<Dispose> {
  const take = guarded((chunk?: Chunk) => void (chunk?.type === 'text-delta' && chunk.text && more(chunk.text)))
  yield agent.ctx.on(
    'session/event',
    ({ id }, { type, data }) => id === agent.id && type === 'assistant/chunk' && take(data.chunk),
  )
  yield agent.ctx.on('agent/assistant-stream', ({ frame }) => take(frame.chunk))
}

/** A call about conversations, as the browser would make it. */
export async function sessionCall(
  ctx: Context,
  name: 'list' | 'create' | 'rename' | 'selectModel' | 'models',
  payload: object,
): Promise<unknown> {
  await booted(ctx)
  const controller = ctx.get('sessionController')
  if (controller) return controller[name === 'models' ? 'modelCatalog' : name](payload, new AbortController().signal)
  const call = ctx.get('apiProxy')?.sessions?.[name]
  if (!call) throw new UnsupportedHost(`way to ${name} a conversation`)
  const { result } = await call({ rpcId: randomUUID(), payload })
  if (!result.ok) throw new Error(result.error.message)
  return result.value
}

/** Only sources that every later log format accepts: any other makes a conversation unreadable after an upgrade. */
export function messageSource(source: Source, session: Session): Message['source'] {
  if (source.form === 'user') return { kind: 'user' }
  if (source.form === 'relay') {
    // Up to format 3 a folded message shows its plugin's name, which is the only place for the sender's.
    return session.header.version >= 4
      ? { kind: 'agent-message', form: 'relay', senderSessionId: source.sender }
      : { kind: 'plugin', plugin: source.sender, form: 'relay' }
  }
  const notice = { form: 'notice', summary: source.summary }
  return session.header.version >= 4
    ? { kind: `plugin:${source.plugin}`, ...notice }
    : { kind: 'plugin', plugin: source.plugin, ...notice }
}

/** The tool that `name` would be without our shadow. It is global in some profiles and per preset in others. */
export function stockTool(ctx: Context, agent: Agent, name: string): Tool | undefined {
  const { scopeParentOf } = hostPackage<{ scopeParentOf: (scope: object) => object | undefined }>(ctx, 'dsh-scope')
  const tool = service(ctx, 'tools').get(name, scopeParentOf(agent))
  return tool && !Object.hasOwn(tool, SHADOW) ? tool : undefined
}

const SHADOW = Symbol('dsh-parley shadow')

/** Later releases recognise the stock send tool by a symbol, so its shadow must carry the same marks. */
export function markAsShadow(shadow: Tool, stock: Tool | undefined): Tool {
  for (const mark of stock ? Object.getOwnPropertySymbols(stock) : []) {
    Object.defineProperty(shadow, mark, { value: Reflect.get(stock as Tool, mark) })
  }
  return Object.defineProperty(shadow, SHADOW, { value: true })
}

/** The browser's own channel, where the host has one. Answering through it also clears the prompt in every browser. */
export function browserChannel(ctx: Context): BrowserChannel | undefined {
  const proxy = ctx.get('apiProxy')
  return proxy?.events && proxy.respond ? (proxy as BrowserChannel) : undefined
}
