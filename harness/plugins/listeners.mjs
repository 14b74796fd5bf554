// Counts the listeners of an event.
import { serve } from './serve.mjs'

export const name = 'test-listeners'

export function apply(ctx) {
  serve(ctx, name, 'count', ({ event }) => ctx.events._hooks[event].length)
}
