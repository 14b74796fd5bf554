// Tells the addon what a tool has started, and which of that a message reports on. All of it is read from DSH's
// structured values.

import type { Conversations, LaterTurn, Opener, Piece, Running } from '../index.js'
import type { Agent, Context, Execution, Job, LogEvent, Schedule } from './dsh.js'
import { openerOf, sourceOf, usageOf } from './events.js'
import { parentOf } from './gate.js'
import { booted, eventsOf, jobsOf, readLog, resolveAgent, service, stopTurn } from './host.js'
import { guarded, logError } from './log.js'

/** How long a schedule's turn waits for the receipt that says whose it is. */
const RECEIPT_MS = 2000

/** By conversation, the wait for that receipt. */
const receipts = new Map<string, Promise<unknown>>()
/** The jobs whose report has been linked. */
const reported = new WeakMap<Agent, Set<string>>()

interface Value {
  jobId?: unknown
  subagentId?: unknown
  id?: unknown
  goal?: { id?: unknown } | null
}

function startedBy({ name }: Execution, value: Value | null | undefined): [kind: string, id: unknown] {
  if (name === 'create_goal' || name === 'update_goal') return ['goal', value?.goal?.id]
  if (name === 'schedule_create' || name === 'schedule_update') return ['schedule', value?.id]
  return value?.jobId ? ['job', value.jobId] : ['subagent', value?.subagentId]
}

/** A job's report names no job. It is queued in the same tick in which the job ends. */
function justEnded(ctx: Context, agent: Agent): Job | undefined {
  const ended = jobsOf(ctx, agent)
    .list()
    .filter(({ finishedAt }) => finishedAt !== undefined)
  const before = reported.get(agent)
  const job = ended
    .filter(({ id }) => !before?.has(id))
    .sort((one, other) => (other.finishedAt ?? 0) - (one.finishedAt ?? 0))[0]
  reported.set(agent, new Set(ended.map(({ id }) => id).filter((id) => id === job?.id || before?.has(id))))
  return job
}

const sent = (messageId: string) => (schedule: Schedule) => schedule.lastDelivery?.messageId === messageId

/** Links the last message of each of a conversation's schedules, and gives those schedules. */
async function linkSchedules(ctx: Context, conversations: Conversations, id: string): Promise<Schedule[]> {
  const schedules = (await ctx.get('schedule')?.catalog?.()) ?? []
  const fired = schedules.filter(({ sessionId, lastDelivery }) => sessionId === id && lastDelivery)
  for (const { id: text, lastDelivery } of fired)
    conversations.observe({ sessionId: id, kind: 'linked', id: lastDelivery?.messageId, text })
  return fired
}

/** A schedule's message names no schedule. DSH saves a receipt that does, once the message is queued. */
function awaitReceipt(ctx: Context, conversations: Conversations, sessionId: string, messageId: string): void {
  const { promise, resolve } = Promise.withResolvers<void>()
  const check = (): void =>
    void linkSchedules(ctx, conversations, sessionId).then(
      (fired) => fired.some(sent(messageId)) && resolve(),
      logError,
    )
  const [stop, timer] = [ctx.on('schedule/changed', check), setTimeout(resolve, RECEIPT_MS).unref()]
  const waiting = Promise.all([promise, receipts.get(sessionId)]).then(() => {
    clearTimeout(timer)
    guarded(stop)()
    if (receipts.get(sessionId) === waiting) receipts.delete(sessionId)
  })
  receipts.set(sessionId, waiting)
}

/** Both rows call this, since either may be unloaded first. `isReporter` picks the one that acts. */
export function watchWork(ctx: Context, conversations: Conversations, isReporter: () => boolean): void {
  ctx.on(
    'tools/result',
    guarded((call, { value }) => {
      const [text, id] = startedBy(call, value as Value)
      if (isReporter() && typeof id === 'string' && call.agent && !parentOf(call.agent))
        conversations.observe({ sessionId: call.agent.id, kind: 'started', id, text })
    }),
  )
  ctx.on(
    'agent/inbox/inserted',
    guarded(({ agent, message }) => {
      const source = isReporter() && !parentOf(agent) && sourceOf(message)
      const job = source === 'job' && justEnded(ctx, agent)
      if (job) conversations.observe({ sessionId: agent.id, kind: 'linked', id: message.id, text: job.id })
      if (source === 'schedule' && ctx.get('schedule')?.catalog) awaitReceipt(ctx, conversations, agent.id, message.id)
    }),
  )
  ctx.on(
    'session/event',
    guarded(({ id, header }, event) => {
      const usage = header.origin === 'subagent' && isReporter() && usageOf(event)
      if (usage) conversations.observe({ sessionId: id, ...usage })
    }),
  )
  ctx.on('tools/pre-execute', async (call, next) => (await receipts.get(call.agent?.id), next()), { prepend: true })
}

/** Each with the messages of its first step. */
function turnsIn(events: readonly LogEvent[]): LaterTurn[] {
  const turns: LaterTurn[] = []
  let openers: Opener[] | undefined
  for (const event of events) {
    if (event.type === 'turn/start') turns.push({ time: event.time, openers: (openers = []) })
    else if (event.type === 'user/message') openers?.push(openerOf(event.data))
    else if (event.type === 'step/end') openers = undefined
  }
  return turns
}

/** Says what has opened a turn that was running before we were loaded. */
export function reportOpeners(conversations: Conversations, { id: sessionId, session }: Agent): void {
  const events = eventsOf(session)
  const last = events.findLastIndex(({ type }) => type === 'turn/start' || type === 'turn/end')
  for (const { id, source, name } of turnsIn(events.slice(last))[0]?.openers ?? []) {
    conversations.observe({ sessionId, kind: 'opener', id, text: source, detail: name })
  }
}

/** The turns that began after `since`. */
export async function laterTurns(
  ctx: Context,
  conversations: Conversations,
  sessionId: string,
  since: number,
): Promise<LaterTurn[]> {
  await booted(ctx)
  const events: readonly LogEvent[] = (await readLog(ctx, sessionId))?.events ?? []
  const turns = turnsIn(events.slice(events.findLastIndex(({ time }) => time <= since) + 1))
  if (turns.some(({ openers }) => openers.some(({ source }) => source === 'schedule'))) {
    await receipts.get(sessionId)
    const fired = await linkSchedules(ctx, conversations, sessionId)
    for (const opener of turns.flatMap(({ openers }) => openers))
      opener.title = fired
        .filter(sent(opener.id))
        .map(({ title }) => title)
        .join(', ')
  }
  return turns
}

/** What runs for a conversation. It wakes nothing: a cold one can have only schedules. */
export async function runningWork(ctx: Context, sessionId: string): Promise<Running[]> {
  await booted(ctx)
  const schedules = ctx.get('schedule')?.catalog ? await service(ctx, 'schedule').list({ sessionId }) : []
  const agents = service(ctx, 'agents')
  const agent = agents.get(sessionId)
  const goal = agent && ctx.get('goals')?.get(agent)
  const jobs = agent ? jobsOf(ctx, agent).list() : []
  const subagents = agents.list().filter((other) => parentOf(other) === sessionId && other.status === 'running')
  return [
    ...schedules.map(({ id, title, scheduledAt }) => ({
      id,
      kind: 'schedule',
      label: title,
      nextTime: Date.parse(scheduledAt),
    })),
    ...(goal?.phase === 'active' && goal.activation === 'armed'
      ? [
          {
            id: goal.id,
            kind: 'goal',
            label: goal.objective,
            round: goal.roundsStarted,
            rounds: goal.maxGoalRounds,
          },
        ]
      : []),
    ...jobs.filter(({ finishedAt }) => finishedAt === undefined).map(({ id, label }) => ({ id, kind: 'job', label })),
    ...subagents.map(({ id, session }) => ({
      id,
      kind: 'subagent',
      label: eventsOf(session).findLast(({ type }) => type === 'subagent/descriptor')?.data.label,
    })),
  ]
}

export async function stopWork(ctx: Context, { sessionId, kind, id }: Piece): Promise<void> {
  if (kind === 'schedule') return void (await service(ctx, 'schedule').delete({ sessionId, id }))
  const agent = await resolveAgent(ctx, kind === 'subagent' ? id : sessionId)
  if (kind === 'job') return void jobsOf(ctx, agent).kill(id)
  if (kind === 'subagent') return stopTurn(agent)
  const goal = service(ctx, 'goals').get(agent)
  if (goal?.id === id && goal.phase === 'active') service(ctx, 'goals').pause(agent, { id, revision: goal.revision })
}
