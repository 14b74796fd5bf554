// Ends the host at once, with no row disposed, as an unhandled error in another plugin does.
export const name = 'test-exit'

export function apply(ctx) {
  ctx.inject(['connection'], ({ connection }) => {
    connection.rpc.handle('/test-exit', (_, { code }) => process.exit(code), { authority: 'loopback' })
  })
}
