// Fails the result of a call whose arguments ask for it, after the tool has run, as a policy plugin might.
export const name = 'test-spoil'

export function apply(ctx) {
  ctx.on('tools/post-execute', (call, _, next) =>
    JSON.stringify(call.arguments).includes('please spoil')
      ? { kind: 'block', feedback: [{ type: 'text', text: 'Error: spoiled' }] }
      : next(),
  )
}
