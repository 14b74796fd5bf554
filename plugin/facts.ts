// What the addon needs to know of a conversation, at the least cost to DSH's thread.
import type { SessionFacts } from '../index.js'
import type { Context, Header, LogEvent, Summary } from './dsh.js'
import { BOUNDARIES } from './events.js'
import { readLog, service, sessionCall } from './host.js'

/** One list serves a burst of questions, as at a start. */
const LIST_LIFE_MS = 2000

type Logged = Pick<SessionFacts, 'title' | 'preset' | 'approvalPolicy' | 'started' | 'lastPromptAt' | 'lastEventAt'>

/** How far each awake conversation has been read, so that a long one costs no more the next time. */
const readSoFar = new WeakMap<object, { count: number; facts: Logged }>()
let list: Promise<Map<string, Summary>> | undefined

function note(facts: Logged, { type, time, data }: LogEvent): void {
  if (type === 'session/title') facts.title = data.title
  else if (type === 'agent-preset/selected') facts.preset = data.agentPreset
  else if (type === 'approval/policy') facts.approvalPolicy = data.policy
  else if (type === 'user/message' && data.source?.kind === 'user') facts.lastPromptAt = time
  else if (BOUNDARIES.has(type)) facts.lastEventAt = time
  facts.started ||= type === 'turn/start'
}

function placement(
  ctx: Context,
  { id, cwd, parentSession, origin }: Omit<Header, 'version'>,
): Omit<SessionFacts, 'started'> {
  const archived = ctx.get('workspaceRegistry')?.archivedSessionIds.includes(id) ?? false
  return { sessionId: id, cwd, parent: parentSession, archived, subagent: origin === 'subagent' }
}

export async function inspect(ctx: Context, id: string): Promise<SessionFacts | null> {
  const live = service(ctx, 'agents').get(id)?.session
  const stored = await readLog(ctx, id)
  if (!stored) return null
  const { header, events } = stored
  const read = (live && readSoFar.get(live)) ?? { count: 0, facts: { started: false, preset: header.agentPreset } }
  if (live) readSoFar.set(live, read)
  for (; read.count < events.length; read.count++) note(read.facts, events[read.count] as LogEvent)
  return { approvalPolicy: ctx.get('approval')?.config?.policy, ...read.facts, ...placement(ctx, header) }
}

function summaries(ctx: Context): Promise<Map<string, Summary>> {
  return (list ??= sessionCall(ctx, 'list', {})
    .then((answer) => (answer as { items: Summary[] }).items)
    // A profile with no web host has no list, and then each log is read.
    .catch(() => [])
    .then((items) => {
      setTimeout(() => (list = undefined), LIST_LIFE_MS).unref()
      return new Map(items.map((item) => [item.sessionId, item]))
    }))
}

export async function summarize(ctx: Context, id: string): Promise<SessionFacts | null> {
  const isLive = (): boolean => Boolean(service(ctx, 'agents').get(id))
  const summary = isLive() ? undefined : (await summaries(ctx)).get(id)
  const { sessionListMetadata: known, title } = summary?.projections?.values ?? {}
  // DSH's list calls a conversation blank until it has stored otherwise, so only its log can confirm that.
  if (!summary || !known || known.blank || isLive()) return inspect(ctx, id)
  return {
    ...placement(ctx, { ...summary, id, parentSession: summary.parentSessionId }),
    title: title ?? undefined,
    started: true,
    lastPromptAt: known.lastPromptAt ?? undefined,
    lastEventAt: summary.updatedAt,
  }
}
