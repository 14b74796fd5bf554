// A tool that asks for its own approval, with the reason `why`. With `unseen` it does not say which call asks.
// The endpoint `plan` puts a conversation in plan mode.
import { serve } from './serve.mjs'

export const name = 'test-asking'
export const inject = ['tools', 'approval', 'agents', 'commands']

export function apply(ctx) {
  ctx.tools.register({
    name: 'asking',
    description: 'Asks for approval.',
    parameters: { type: 'object' },
    output: { schema: { type: 'string' }, render: (_, text) => [{ type: 'text', text }] },
    async execute({ why, unseen }, { agent, callId, signal }) {
      const asking = { agent, signal, toolName: 'asking', ...(why && { reason: why }), ...(!unseen && { callId }) }
      return (await ctx.approval.request(asking)) === 'allowed-once' ? 'it ran' : 'it did not run'
    },
  })
  serve(ctx, name, 'plan', async ({ sessionId }) => {
    return (await ctx.commands.execute(ctx.agents.get(sessionId), '/plan', [], new AbortController().signal)).result
  })
}
