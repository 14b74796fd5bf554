// Gives the time to the turns of a room's conversation that no envelope opens. DSH 0.2.1 adds a reading of its own, which
// tells the model to ask for the zone unless a browser's prompt has opened the turn. Ours takes its place.

import { randomUUID } from 'node:crypto'
import type { MatrixBridge } from '../index.js'
import { isRoot } from './conversations.js'
import type { Agent, Context, Dispose, Message } from './dsh.js'
import { equipAgents } from './equip.js'
import { messageSource, service } from './host.js'
import { guarded } from './log.js'

const isReading = ({ source }: Message): boolean => (source.plugin ?? source.kind) === 'time-context'

export function keepTime(ctx: Context, bridge: MatrixBridge): void {
  function* listen(agent: Agent): Iterable<Dispose> {
    let isBrowsers = false
    let toldAt = 0

    function withTime(all: Message[], step: number): Message[] {
      const messages = all.filter((message) => !isReading(message))
      if (step === 1) {
        isBrowsers = false
        toldAt = messages.some(({ source }) => source.kind === 'user') ? Date.now() : 0
      }
      isBrowsers ||= messages.some(({ source }) => 'rpcId' in source)
      const lacksTime = step === 1 && !toldAt && messages.length > 0
      const clock = !isBrowsers && (lacksTime || messages.length < all.length) && bridge.clock(agent.id)
      if (!clock) return all
      if (Date.now() - toldAt < clock.lasts) return messages
      toldAt = Date.now()
      const source = messageSource({ form: 'notice', plugin: 'dsh-matrix', summary: clock.summary }, agent.session)
      return [{ id: randomUUID(), role: 'user', content: [{ type: 'text', text: clock.text }], source }, ...messages]
    }

    // It must see what DSH's listener adds, so it is put before that one, once the Agent's preset is loaded.
    yield agent.ctx.on(
      'agent/pre-step',
      async ({ agent: { id }, step }, next) => {
        let decision = await next()
        const add = guarded((all: Message[]) => (decision = { ...decision, messages: withTime(all, step) }))
        if (id === agent.id && decision.messages) add(decision.messages)
        return decision
      },
      { prepend: true },
    )
  }

  const equip = guarded(equipAgents(ctx, isRoot, listen))
  for (const agent of service(ctx, 'agents').list()) equip(agent)
}
