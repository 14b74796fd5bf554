// Rejects each step whose message asks for it, as a policy plugin might.
export const name = 'test-refuse'

export function apply(ctx) {
  ctx.on('agent/pre-step', ({ messages }, next) =>
    JSON.stringify(messages).includes('please refuse') ? { kind: 'reject' } : next(),
  )
}
