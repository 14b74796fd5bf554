// A tool that needs no approval of its own, and remembers its calls. A file keeps them over a crash.
import { appendFileSync } from 'node:fs'
import { join } from 'node:path'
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
    execute: async ({ mark }) => {
      marks.push(mark)
      appendFileSync(join(process.env.DSH_HOME, 'counted.log'), `${mark}\n`)
      return 'it ran'
    },
  })
  serve(ctx, name, 'runs', () => marks.splice(0))
}
