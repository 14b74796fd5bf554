// Prints what DSH's boot cost, and the age of each stamped message once the flushed log holds it.
import { setTimeout as sleep } from 'node:timers/promises'
import { stampsIn } from '../../bench/compare/stamp.mjs'
import { cpu } from '../../bench/compare/usage.mjs'

export const name = 'test-stopwatch'
export const inject = ['sessions']

/** The bridge connects after the boot, and that is counted too. */
const AFTERMATH = 1000

const report = (kind, figures) => console.log(`stopwatch ${kind} ${JSON.stringify(figures)}`)

async function timeBoot(ctx) {
  await ctx.get('loader').await()
  const bootTime = performance.now()
  await sleep(AFTERMATH)
  report('boot', { bootTime, bootCpu: cpu().all, memory: process.memoryUsage.rss() / 2 ** 20 })
}

export function apply(ctx) {
  setImmediate(timeBoot, ctx)
  ctx.on('session/event', (session, { type, data }) => {
    if (type !== 'user/message') return
    setImmediate(async () => {
      await ctx.sessions.flush(session)
      for (const stamp of stampsIn(JSON.stringify(data.content))) report('logged', stamp)
    })
  })
}
