// Ends the host at once, with no row disposed, as an unhandled error in another plugin does.
import { serve } from './serve.mjs'

export const name = 'test-exit'

export function apply(ctx) {
  serve(ctx, name, 'now', ({ code }) => process.exit(code))
}
