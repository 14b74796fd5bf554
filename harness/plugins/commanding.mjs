// Another plugin's commands: `/weather` says something, and `/audit` gives the agent a message of its own.
import { randomUUID } from 'node:crypto'

export const name = 'test-commanding'
export const inject = ['commands']

export function apply(ctx) {
  const add = (name, description, handler) => ctx.commands.register({ name, description, handler })
  add('weather', 'Says how it is', ({ rawInput }) => ({ kind: 'success', text: `Sunny in${rawInput}` }))
  add('audit', 'Has the agent audit', ({ agent, rawInput }) => {
    const content = [{ type: 'text', text: `Audit${rawInput}` }]
    agent.followup({ id: randomUUID(), role: 'user', content, source: { kind: 'user' } })
    return { kind: 'success' }
  })
}
