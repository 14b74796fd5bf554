// Tells the test which version of the profile's patch file DSH has finished applying.
export const name = 'test-probe'

export function apply(ctx, { generation }) {
  // The web profile prints nothing when a reload fails.
  ctx.on('hmr/config-update-failed', (file, error) => console.error(file, error))
  ctx.inject(['connection'], ({ connection }) => {
    const report = async () => {
      const loader = ctx.get('loader')
      await loader.await()
      // That wait skips a row that is being unloaded, and may still hold its files.
      const unloading = [...loader.entries()].some((entry) => entry._disposing)
      return { ok: true, value: unloading ? null : generation }
    }
    connection.rpc.handle('/test-probe', report, { authority: 'loopback' })
  })
}
