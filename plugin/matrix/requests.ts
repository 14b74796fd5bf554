// Tells the addon of the approvals and questions that concern a room, and gives DSH the room's answers.

import { randomUUID } from 'node:crypto'
import type { MatrixBridge, Resolution, RoomAnswer, RoomResponse } from '../../index.js'
import type { Agent, Asking, BrowserChannel, Context, Dispose, Execution } from '../dsh.js'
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

/** A request that a row has offered to the room and to the next listener. */
interface Race {
  agent: Agent
  asking: Asking
  answer: (answer: RoomAnswer) => boolean
  listener: Listener
}

// These outlive the row, because a turn that waits for an answer does.
const races = new Map<string, Race>()
/** The arguments of each Agent's calls in this turn. A call inside `run_code` has no event of its own in the log. */
const calls = new WeakMap<object, Map<string, unknown>>()
let stopRacing: Dispose | undefined

const TAKE_UP_MS = 250

export class Requests {
  readonly #ctx: Context
  /** Those that the browser's channel has told of. */
  readonly #open = new Map<string, { agent: Agent; asking: Asking; answer: (answer: RoomAnswer) => Promise<boolean> }>()
  readonly #listener: Listener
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
    ctx.on('session/event', (session, { type }) => type === 'turn/start' && calls.delete(session))
    ctx.on(
      'agent/status',
      guarded(({ agent, status }) => {
        if (status === 'idle' && this.#mayAsk.delete(agent))
          agent.session.append('approval/policy', { policy: 'never' })
      }),
    )
    this.#raceEveryRequest()
    this.#takeUpRunningTurns()
  }

  /**
   * With no browser channel, a request that has passed us by can never be answered from a room. So we take part in each,
   * and go on with that after an unload, until the row is back or no turn runs.
   */
  #raceEveryRequest(): void {
    const ctx = this.#ctx
    stopRacing?.()
    const stops = (['approval/request', 'user-questions/request'] as const).map((name) =>
      ctx.root.on(
        name,
        (asking, next) => (asking.agent && !browserChannel(ctx) ? this.#race(asking.agent, asking, next) : next()),
        { prepend: true },
      ),
    )
    const stop = (stopRacing = () => stops.splice(0).forEach((dispose) => dispose()))
    const stopIfIdle = guarded(() => {
      const agents = ctx.get('agents')?.list() ?? []
      if (!agents.some(({ status }) => status === 'running')) stop()
    })
    stops.push(ctx.root.on('agent/status', () => this.#stop.signal.aborted && stopIfIdle()))
    this.#stop.signal.addEventListener('abort', stopIfIdle)
  }

  /** After a reload a turn may be waiting already. The addon takes its requests only once it has read its rooms. */
  #takeUpRunningTurns(): void {
    const agents = new Set(service(this.#ctx, 'agents').list())
    const check = guarded(() => {
      for (const agent of agents) {
        if (agent.status === 'idle') agents.delete(agent)
        else if (this.#listener.takesRequests(agent.id) && agents.delete(agent)) this.repeat(agent.id)
      }
      if (!agents.size) clearInterval(timer)
    })
    const timer = setInterval(check, TAKE_UP_MS).unref()
    this.#ctx.effect(() => () => clearInterval(timer))
  }

  /** Tells the addon again what waits in a conversation. It ignores what it knows. */
  repeat(sessionId: string): void {
    this.#startFollowing()
    for (const race of races.values()) if (race.agent.id === sessionId) race.listener = this.#listener
    for (const [id, { agent, asking }] of [...races, ...this.#open])
      if (agent.id === sessionId) this.#announce(agent, id, asking)
  }

  async respond({ requestId, answer }: RoomResponse): Promise<boolean> {
    return (await (this.#open.get(requestId) ?? races.get(requestId))?.answer(answer)) ?? false
  }

  #prepare({ agent, name, callId, arguments: args }: Execution): void {
    if (!agent || !this.#listener.takesRequests(agent.id)) return
    calls.set(agent.session, (calls.get(agent.session) ?? new Map<string, unknown>()).set(`${name} ${callId}`, args))
    if (parentOf(agent)) this.#letAsk(agent)
    this.#startFollowing()
  }

  /** The channel begins with the requests that are open. */
  #startFollowing(): void {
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
    const seen = calls.get(agent.session)?.get(`${toolName} ${callId}`)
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
        if (!agent) continue
        const answer = async (answer: RoomAnswer): Promise<boolean> => {
          const value =
            answer.kind === 'replies'
              ? { sessionId, answer: { answers: answer.answers } }
              : { sessionId, approvalId, outcome: outcomeOf(answer) }
          return (await channel.respond({ type: 'client-response', rpcId, result: { ok: true, value } })).accepted
        }
        this.#open.set(id, { agent, asking: payload, answer })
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
    const answer = (given: RoomAnswer): boolean => {
      room.resolve(given.kind === 'replies' ? { answers: given.answers } : outcomeOf(given))
      return races.delete(id)
    }
    const race: Race = { agent, asking, answer, listener: this.#listener }
    races.set(id, race)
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
      races.delete(id)
      race.listener.resolveRequest(id, resolution(outcome))
    }
  }
}
