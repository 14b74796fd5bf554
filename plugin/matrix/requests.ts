// Tells the addon of the rooms' conversations' approvals and questions, and gives DSH the room's answers.

import { randomUUID } from 'node:crypto'
import type { MatrixBridge, Resolution, RoomAnswer, RoomResponse } from '../../index.js'
import type { Agent, Asking, BrowserChannel, Context, Dispose } from '../dsh.js'
import { browserChannel, eventsOf } from '../host.js'
import { guarded, logError } from '../log.js'

type Listener = Pick<MatrixBridge, 'openRequest' | 'resolveRequest'>

const RESOLUTIONS: Record<string, Resolution> = {
  'allowed-once': 'approved',
  rejected: 'rejected',
  answered: 'answered',
}
const resolution = (outcome: unknown): Resolution => RESOLUTIONS[String(outcome)] ?? 'withdrawn'
const outcomeOf = ({ kind }: RoomAnswer): string => (kind === 'approve' ? 'allowed-once' : 'rejected')

export class Requests {
  readonly #ctx: Context
  readonly #open = new Map<string, (answer: RoomAnswer) => Promise<boolean> | boolean>()
  /** Each with the arguments of this turn's calls. A call inside `run_code` has no event of its own in the log. */
  readonly #watched = new Map<string, { agent: Agent; calls: Map<string, unknown>; disposers: Dispose[] }>()
  readonly #stop = new AbortController()
  #following = false

  constructor(ctx: Context) {
    this.#ctx = ctx
    ctx.on('agent/disposed', ({ agent }) => this.#unwatch(agent.id))
    ctx.effect(() => () => {
      this.#stop.abort()
      for (const id of this.#watched.keys()) this.#unwatch(id)
    })
  }

  async respond({ requestId, answer }: RoomResponse): Promise<boolean> {
    return (await this.#open.get(requestId)?.(answer)) ?? false
  }

  /** It lasts for the Agent's life, so that a change of settings cuts off no open request. The addon drops what is not a room's. */
  watch(agent: Agent, listener: Listener): void {
    if (this.#watched.get(agent.id)?.agent === agent) return
    this.#unwatch(agent.id)
    const calls = new Map<string, unknown>()
    const disposers = [
      agent.ctx.on(
        'tools/pre-execute',
        (call, next) => (calls.set(`${call.name} ${call.callId}`, call.arguments), next()),
        { prepend: true },
      ),
      agent.ctx.on('session/event', (_, { type }) => type === 'turn/start' && calls.clear()),
    ]
    this.#watched.set(agent.id, { agent, calls, disposers })

    const channel = browserChannel(this.#ctx)
    if (!channel) {
      for (const name of ['approval/request', 'user-questions/request'] as const) {
        disposers.push(
          agent.ctx.on(name, (asking, next) => this.#race(agent, listener, asking, next), { prepend: true }),
        )
      }
    } else if (!this.#following) {
      this.#following = true
      this.#follow(channel, listener).catch(logError)
    }
  }

  #unwatch(sessionId: string): void {
    for (const dispose of this.#watched.get(sessionId)?.disposers ?? []) guarded(dispose)()
    this.#watched.delete(sessionId)
  }

  #announce(agent: Agent, listener: Listener, id: string, { toolName, callId, reason, questions = [] }: Asking): void {
    const logged = () =>
      eventsOf(agent.session).findLast(
        ({ type, data }) => type === 'tool/call' && data.callId === callId && data.name === toolName,
      )
    const seen = this.#watched.get(agent.id)?.calls.get(`${toolName} ${callId}`)
    listener.openRequest({
      id,
      sessionId: agent.id,
      toolName,
      reason,
      questions,
      arguments: seen === undefined ? logged()?.data.arguments : JSON.stringify(seen),
    })
  }

  async #follow(channel: BrowserChannel, listener: Listener): Promise<void> {
    for await (const { rpcId, payload } of channel.events.mux(
      { rpcId: randomUUID(), payload: {} },
      this.#stop.signal,
    )) {
      const { type, sessionId, approvalId } = payload
      const agent = this.#watched.get(sessionId ?? '')?.agent
      if (!agent) continue
      const id = approvalId ?? payload.questionRpcId ?? rpcId
      if (type === 'approval/requested' || type === 'question/requested') {
        this.#open.set(id, async (answer) => {
          const value =
            answer.kind === 'replies'
              ? { sessionId, answer: { answers: answer.answers } }
              : { sessionId, approvalId, outcome: outcomeOf(answer) }
          return (await channel.respond({ type: 'client-response', rpcId, result: { ok: true, value } })).accepted
        })
        this.#announce(agent, listener, id, payload)
      } else if (type === 'approval/resolved' || type === 'question/resolved') {
        this.#open.delete(id)
        listener.resolveRequest(id, resolution(payload.outcome))
      }
    }
  }

  /** The first of the room and the next listener answers. Browsers drop their prompt only when its signal aborts. */
  async #race(agent: Agent, listener: Listener, asking: Asking, next: () => Promise<unknown>): Promise<unknown> {
    const id = randomUUID()
    const room = Promise.withResolvers<unknown>()
    this.#open.set(id, (answer) => {
      room.resolve(answer.kind === 'replies' ? { answers: answer.answers } : outcomeOf(answer))
      return this.#open.delete(id)
    })
    const ended = new AbortController()
    const { signal } = asking
    asking.signal = AbortSignal.any(signal ? [signal, ended.signal] : [ended.signal])
    let outcome: unknown
    try {
      this.#announce(agent, listener, id, asking)
      const first = await Promise.race([room.promise, next()])
      outcome = asking.questions ? 'answered' : first
      return first
    } finally {
      ended.abort()
      // DSH would report any failure as a cancelled turn if it saw our signal.
      asking.signal = signal
      this.#open.delete(id)
      listener.resolveRequest(id, resolution(outcome))
    }
  }
}
