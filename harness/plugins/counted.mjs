// A tool that needs no approval of its own, and remembers its calls.
import { serve } from './serve.mjs'

export const name = 'test-counted'
export const inject = ['tools']

export function apply(ctx) {
  const marks = []
  ctx.tools.register({
    name: 'counted',
    description: 'Does something.',
    parameters: { type: 'object' },
    output: { schema: { type: 'string' }, render: (_, text) => [{ type: 'text', text }] },
    execute: async ({ mark }) => (marks.push(mark), 'it ran'),
  })
  serve(ctx, name, 'runs', () => marks.splice(0))
}
