// A tool that needs approval for every call.
export const name = 'test-guarded'
export const inject = ['tools']

export function apply(ctx) {
  ctx.tools.register({
    name: 'guarded',
    description: 'Needs approval.',
    parameters: { type: 'object' },
    output: { schema: { type: 'string' }, render: (_, text) => [{ type: 'text', text }] },
    execute: async () => 'it ran',
  })
  ctx.on('tools/pre-execute', (call, next) => (call.name === 'guarded' ? { kind: 'ask', reason: 'a test' } : next()))
}
