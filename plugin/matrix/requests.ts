// Tells the addon of the approvals and questions that concern a room, and gives DSH the room's answers.

import { randomUUID } from 'node:crypto'
import type { MatrixBridge, Resolution, RoomAnswer, RoomResponse } from '../../index.js'
import type { Agent, Asking, BrowserChannel, Context, Execution } from '../dsh.js'
import { parentOf } from '../gate.js'
import { approvalPolicy, browserChannel, eventsOf, service } from '../host.js'
import { guarded, logError } from '../log.js'

type Listener = Pick<MatrixBridge, 'takesRequests' | 'openRequest' | 'resolveRequest'>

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
  readonly #listener: Listener
  /** The arguments of each Agent's calls in this turn. A call inside `run_code` has no event of its own in the log. */
  readonly #calls = new WeakMap<object, Map<string, unknown>>()
  /** Subagents that may ask for an approval until they are next idle. */
  readonly #mayAsk = new WeakSet<Agent>()
  readonly #stop = new AbortController()
  #following = false

  constructor(ctx: Context, listener: Listener) {
    this.#ctx = ctx
    this.#listener = listener
    ctx.effect(() => () => this.#stop.abort())
    const prepare = guarded((call: Execution) => this.#prepare(call))
    ctx.on('tools/pre-execute', (call, next) => (prepare(call), next()), { prepend: true })
    ctx.on('session/event', (session, { type }) => type === 'turn/start' && this.#calls.delete(session))
    ctx.on(
      'agent/status',
      guarded(({ agent, status }) => {
        if (status === 'idle' && this.#mayAsk.delete(agent))
          agent.session.append('approval/policy', { policy: 'never' })
      }),
    )
    for (const name of ['approval/request', 'user-questions/request'] as const) {
      const takes = (agent: Agent): boolean => !browserChannel(ctx) && listener.takesRequests(agent.id)
      ctx.on(
        name,
        (asking, next) => (asking.agent && takes(asking.agent) ? this.#race(asking.agent, asking, next) : next()),
        { prepend: true },
      )
    }
  }

  async respond({ requestId, answer }: RoomResponse): Promise<boolean> {
    return (await this.#open.get(requestId)?.(answer)) ?? false
  }

  #prepare({ agent, name, callId, arguments: args }: Execution): void {
    if (!agent || !this.#listener.takesRequests(agent.id)) return
    this.#calls.set(
      agent.session,
      (this.#calls.get(agent.session) ?? new Map<string, unknown>()).set(`${name} ${callId}`, args),
    )
    if (parentOf(agent)) this.#letAsk(agent)
    const channel = browserChannel(this.#ctx)
    if (!channel || this.#following) return
    this.#following = true
    this.#follow(channel).catch(logError)
  }

  /** DSH rejects a subagent's requests because nobody would see them. A room does, so its parent's policy holds. */
  #letAsk(subagent: Agent): void {
    let root: Agent | undefined = subagent
    while (root && parentOf(root)) root = service(this.#ctx, 'agents').get(parentOf(root) ?? '')
    if (!root || approvalPolicy(this.#ctx, root) !== 'ask' || approvalPolicy(this.#ctx, subagent) === 'ask') return
    this.#mayAsk.add(subagent)
    subagent.session.append('approval/policy', { policy: 'ask' })
  }

  #announce(agent: Agent, id: string, { toolName, callId, reason, questions = [] }: Asking): void {
    const logged = () =>
      eventsOf(agent.session).findLast(
        ({ type, data }) => type === 'tool/call' && data.callId === callId && data.name === toolName,
      )
    const seen = this.#calls.get(agent.session)?.get(`${toolName} ${callId}`)
    this.#listener.openRequest({
      id,
      sessionId: agent.id,
      toolName,
      reason,
      questions,
      arguments: seen === undefined ? logged()?.data.arguments : JSON.stringify(seen),
    })
  }

  async #follow(channel: BrowserChannel): Promise<void> {
    for await (const { rpcId, payload } of channel.events.mux(
      { rpcId: randomUUID(), payload: {} },
      this.#stop.signal,
    )) {
      const { type, sessionId, approvalId } = payload

      const id = approvalId ?? payload.questionRpcId ?? rpcId
      if (type === 'approval/requested' || type === 'question/requested') {
        const agent = service(this.#ctx, 'agents').get(sessionId ?? '')
        if (!agent || !this.#listener.takesRequests(agent.id)) continue
        this.#open.set(id, async (answer) => {
          const value =
            answer.kind === 'replies'
              ? { sessionId, answer: { answers: answer.answers } }
              : { sessionId, approvalId, outcome: outcomeOf(answer) }
          return (await channel.respond({ type: 'client-response', rpcId, result: { ok: true, value } })).accepted
        })
        this.#announce(agent, id, payload)
      } else if (type === 'approval/resolved' || type === 'question/resolved') {
        this.#open.delete(id)
        this.#listener.resolveRequest(id, resolution(payload.outcome))
      }
    }
  }

  /** The first of the room and the next listener answers. Browsers drop their prompt only when its signal aborts. */
  async #race(agent: Agent, asking: Asking, next: () => Promise<unknown>): Promise<unknown> {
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
      this.#announce(agent, id, asking)
      const first = await Promise.race([room.promise, next()])
      outcome = asking.questions ? 'answered' : first
      return first
    } finally {
      ended.abort()
      // DSH would report any failure as a cancelled turn if it saw our signal.
      asking.signal = signal
      this.#open.delete(id)
      this.#listener.resolveRequest(id, resolution(outcome))
    }
  }
}
