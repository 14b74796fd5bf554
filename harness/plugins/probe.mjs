// Tells the test which version of the patch file DSH has finished applying.
import { flushCompileCache } from 'node:module'
import { serve } from './serve.mjs'

export const name = 'test-probe'

export function apply(ctx, { generation }) {
  // The web profile prints nothing when a reload fails.
  ctx.on('hmr/config-update-failed', (file, error) => console.error(file, error))
  serve(ctx, name, 'generation', async () => {
    const loader = ctx.get('loader')
    await loader.await()
    // Node would write it at exit, and most hosts are killed.
    flushCompileCache()
    // That wait skips a row that is being unloaded, and may still hold its files.
    const unloading = [...loader.entries()].some((entry) => entry._disposing)
    return unloading ? null : generation
  })
}
