// Tells the test which conversations are awake.
import { serve } from './serve.mjs'

export const name = 'test-live'
export const inject = ['agents']

export function apply(ctx) {
  serve(ctx, 'test-live', 'ids', () => ctx.agents.list().map(({ id }) => id))
}
