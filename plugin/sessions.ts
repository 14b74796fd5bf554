// DSH's conversations as the addon's handoff sees them.

import type { MessageRef, Offer, Place, SessionEvent, SessionHost, Whereabouts } from '../index.js'
import type { Agent, Context, LogEvent, Session } from './dsh.js'
import { happenings, loggedId, type Report } from './events.js'
import { inspect, summarize } from './facts.js'
import { messageSource, readLog, resolveAgent, service } from './host.js'
import { LogIndexes } from './log-index.js'
import { guarded } from './log.js'

/** After one of these, a message that was entering has been logged or dropped. */
const DECISIVE = new Set<Report['kind']>(['message', 'turn-end', 'idle', 'disposed'])

const isQueued = ({ inbox }: Agent, id: string): boolean =>
  [...inbox.nextTurn, ...inbox.nextStep].some((message) => message.id === id)

/** Set while either row takes a message back, which DSH reports as it does a removal by the user. */
let withdrawing = false

export class Sessions {
  readonly #ctx: Context
  readonly #indexes = new LogIndexes()
  /** By conversation, the offer that waits for its message to enter. */
  readonly #entering = new Map<string, () => void>()
  /** By message, the offers that are still waking their conversation. */
  readonly #waking = new Map<string, Promise<unknown>>()
  #unloaded = false

  constructor(ctx: Context) {
    this.#ctx = ctx
    ctx.effect(() => () => (this.#unloaded = true))
  }

  readonly host: SessionHost = {
    offer: async (offer) => this.#offer(offer),
    locate: async (message) => this.#locate(message),
    withdraw: async (message) => this.#withdraw(message),
    inspect: async (id) => inspect(this.#ctx, id),
    summarize: async (id) => summarize(this.#ctx, id),
  }

  /** Reports what happens in the conversations that `wanted` picks, until the row is unloaded. Offers rely on it. */
  watch(wanted: (sessionId: string) => boolean, observe: (event: SessionEvent) => void): void {
    const ctx = this.#ctx
    const report = guarded((sessionId: string, read: () => Report | undefined) => {
      const event = wanted(sessionId) ? read() : undefined
      if (!event) return
      if (DECISIVE.has(event.kind)) this.#entering.get(sessionId)?.()
      observe({ sessionId, ...event })
      // DSH logs all of a step's messages without a pause.
      if (event.kind === 'message') queueMicrotask(guarded(() => observe({ sessionId, kind: 'step' })))
    })
    const index = guarded((session: Session, event: LogEvent) => this.#indexes.note(session, event))
    const reportLogged = guarded(({ id }: Session, event: LogEvent) => {
      for (const found of happenings(event)) report(id, () => found)
    })
    ctx.on('session/event', (session, event) => {
      index(session, event)
      reportLogged(session, event)
    })
    ctx.on('agent/status', ({ agent, status }) => report(agent.id, () => ({ kind: status })))
    ctx.on('agent/disposed', ({ agent }) => report(agent.id, () => ({ kind: 'disposed' })))
    ctx.on('agent/inbox/discarded', ({ agent, message }) => {
      if (!withdrawing) report(agent.id, () => ({ kind: 'discarded', id: message.id }))
    })
    ctx.on('domain/changed', ({ domain }) => {
      if (domain !== 'workspace') return
      // The registry updates its own view after this event.
      setImmediate(
        guarded(() =>
          ctx.get('workspaceRegistry')?.archivedSessionIds.forEach((id) => report(id, () => ({ kind: 'archived' }))),
        ),
      )
    })
  }

  async #offer({ sessionId, id, blocks, source, entry }: Offer): Promise<Whereabouts> {
    const waking = this.#wake(sessionId)
    this.#waking.set(id, waking)
    const agent = await waking.finally(() => this.#waking.delete(id))
    if (!agent) return { place: 'gone', busy: false }
    this.#checkLoaded()
    // No await from here to the call, so nothing can claim or log the message in between.
    const place = this.#place(agent, id)
    const busy = agent.status === 'running'
    if (place === 'logged' || (busy && place === 'queued')) return this.#report(agent, place)
    // What is entering may be this very message, from an earlier offer.
    if (busy && entry === 'followup' && place === 'entering') return { place: 'blocked', busy }
    this.#remove(agent, id)
    const content = blocks.map((text) => ({ type: 'text', text }))
    agent[entry]({ id, role: 'user', content, source: messageSource(source, agent.session) })
    const running = agent.status === 'running'
    const claimed = entry === 'followup' && !busy && running && !isQueued(agent, id)
    return claimed ? this.#follow(sessionId, id) : { place: 'queued', busy: running }
  }

  async #wake(sessionId: string): Promise<Agent | undefined> {
    const exists = this.#live(sessionId) ?? (await summarize(this.#ctx, sessionId))
    return exists ? resolveAgent(this.#ctx, sessionId) : undefined
  }

  /** Follows a message that DSH has claimed at once, which saves the addon a second call to this thread. */
  async #follow(sessionId: string, id: string): Promise<Whereabouts> {
    await new Promise<void>((resolve) => this.#entering.set(sessionId, resolve))
    this.#entering.delete(sessionId)
    // A log that cannot be read is no refusal. The addon asks again.
    return this.#locate({ sessionId, id }).catch(() => ({ place: 'entering', busy: true }))
  }

  async #locate({ sessionId, id }: MessageRef): Promise<Whereabouts> {
    this.#checkLoaded()
    const agent = this.#live(sessionId)
    if (agent) return this.#report(agent, this.#place(agent, id))
    const stored = await readLog(this.#ctx, sessionId)
    if (!stored) return { place: 'gone', busy: false }
    return { place: stored.events.some((event) => loggedId(event) === id) ? 'logged' : 'absent', busy: false }
  }

  async #withdraw(message: MessageRef): Promise<Whereabouts> {
    // An offer from before a new connection may still be on its way in.
    await Promise.allSettled([this.#waking.get(message.id)])
    const found = await this.#locate(message)
    if (found.place === 'logged' || found.place === 'gone') return found
    // A cold conversation may hold the message in its stored queue.
    const agent = await resolveAgent(this.#ctx, message.sessionId)
    if (this.#remove(agent, message.id)) await this.#flush(agent)
    return this.#locate(message)
  }

  /** An unloaded row hears no more events, and its next start may already have settled the message. */
  #checkLoaded(): void {
    if (this.#unloaded) throw new Error('the row was unloaded')
  }

  #live(sessionId: string): Agent | undefined {
    return service(this.#ctx, 'agents').get(sessionId)
  }

  #remove(agent: Agent, id: string): boolean {
    withdrawing = true
    try {
      return agent.inbox.remove(id)
    } finally {
      withdrawing = false
    }
  }

  #place(agent: Agent, id: string): Place {
    const { ids, boundary } = this.#indexes.of(agent.session)
    if (ids.has(id)) return 'logged'
    if (isQueued(agent, id)) return 'queued'
    return agent.status === 'running' && (boundary === 'turn/start' || boundary === 'step/end') ? 'entering' : 'absent'
  }

  async #report(agent: Agent, place: Place): Promise<Whereabouts> {
    if (place === 'logged') await this.#flush(agent)
    return { place, busy: agent.status === 'running' }
  }

  /** In a shutdown DSH's store may go before its Agents. A flush then succeeds with `false`, and writes nothing. */
  async #flush(agent: Agent): Promise<void> {
    const stored = await service(this.#ctx, 'sessions').flush(agent.session)
    if (stored === false) throw new Error('DSH has no store for its conversations')
  }
}
