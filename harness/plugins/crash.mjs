// Kills the host at a moment that the test names: an event of the context, or a type of log event.
import { serve } from './serve.mjs'

export const name = 'test-crash'

export function apply(ctx) {
  let wanted
  const reach = (moment) => moment === wanted && process.kill(process.pid, 'SIGKILL')
  ctx.on('session/created', () => void reach('session/created'))
  ctx.on('session/event', (_, { type }) => void reach(type))
  serve(ctx, 'test-crash', 'at', ({ moment }) => (wanted = moment))
}
