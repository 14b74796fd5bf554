// Tells the test which version of the profile's patch file DSH has finished applying.
export const name = 'test-probe'

export function apply(ctx, { generation }) {
  // The web profile prints nothing when a reload fails.
  ctx.on('hmr/config-update-failed', (file, error) => console.error(file, error))
  ctx.inject(['connection'], ({ connection }) => {
    const report = async () => {
      await ctx.get('loader').await()
      return { ok: true, value: generation }
    }
    connection.rpc.handle('/test-probe', report, { authority: 'loopback' })
  })
}
