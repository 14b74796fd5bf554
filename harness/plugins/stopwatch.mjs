// Prints what DSH's boot cost, the age of each stamped message once the flushed log holds it, and when each turn ends.
import { monitorEventLoopDelay } from 'node:perf_hooks'
import { setTimeout as sleep } from 'node:timers/promises'
import { stampsIn } from '../../bench/compare/stamp.mjs'
import { cpu } from '../../bench/compare/usage.mjs'
import { serve } from './serve.mjs'

export const name = 'test-stopwatch'
export const inject = ['sessions']

/** The bridge connects after the boot, and that is counted too. */
const AFTERMATH = 1000

const report = (kind, figures) => console.log(`stopwatch ${kind} ${JSON.stringify(figures)}`)

async function timeBoot(ctx) {
  await ctx.get('loader').await()
  const bootTime = performance.now()
  const delays = monitorEventLoopDelay({ resolution: 1 })
  delays.enable()
  await sleep(Number(process.env.STOPWATCH_MS ?? AFTERMATH))
  delays.disable()
  report('boot', { bootTime, bootCpu: cpu().all, block: delays.max / 1e6, memory: process.memoryUsage.rss() / 2 ** 20 })
}

export function apply(ctx) {
  setImmediate(timeBoot, ctx)
  serve(ctx, name, 'cpu', () => cpu().all)
  ctx.on('session/event', (session, { type, data, seq }) => {
    if (type === 'turn/end') report('ended', { seq, at: Number(process.hrtime.bigint()) / 1e6 })
    if (type !== 'user/message') return
    setImmediate(async () => {
      await ctx.sessions.flush(session)
      for (const stamp of stampsIn(JSON.stringify(data.content))) report('logged', stamp)
    })
  })
}
