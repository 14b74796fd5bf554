// Puts each tool call of every Agent to the addon, which knows on whose behalf it is made.
import type { Conversations } from '../index.js'
import type { Agent, Context } from './dsh.js'
import { approvalPolicy } from './host.js'
import { guarded } from './log.js'

export const parentOf = ({ session: { header } }: Agent): string | undefined =>
  header.origin === 'subagent' ? header.parentSession : undefined

/** Both rows do this, since either may be unloaded first. Doing it twice changes nothing. */
export function gateCalls(ctx: Context, conversations: Conversations): void {
  const delegate = (agent: Agent): void => {
    const parent = parentOf(agent)
    if (parent) conversations.delegate(agent.id, parent)
  }
  ctx.on(
    'agent/created',
    guarded(({ agent }) => delegate(agent)),
  )
  ctx.on(
    'agent/inbox/inserted',
    guarded(({ agent, message: { source } }) => {
      // A job's notice or a report from below is not the parent's doing.
      if (source.form !== 'notice' && (source.senderSessionId ?? parentOf(agent)) === parentOf(agent)) delegate(agent)
    }),
  )
  ctx.on('agent/disposed', ({ agent }) => conversations.endSubagent(agent.id))
  ctx.on(
    'tools/pre-execute',
    async ({ agent, name, arguments: args }, next) => {
      const { to } = (args ?? {}) as { to?: unknown }
      const call = { sessionId: agent?.id ?? '', tool: name, to: typeof to === 'string' ? to : undefined }
      const restriction = conversations.restriction(call)
      if (!restriction) return next()
      const refusal = { kind: 'deny', reason: restriction.refusal }
      if (!restriction.ask) return refusal
      const verdict = await next()
      if (verdict.kind === 'deny') return verdict
      return approvalPolicy(ctx, agent) === 'ask' ? { kind: 'ask', reason: verdict.reason ?? restriction.ask } : refusal
    },
    { prepend: true },
  )
}
