import { setTimeout as sleep } from 'node:timers/promises'

/** Polls until `condition` gives something truthy, and returns that. `what` may be a function, called on timeout. */
export async function until(condition, what = String(condition), timeoutMs = 30_000) {
  const deadline = Date.now() + timeoutMs
  for (let pause = 10; ; pause = Math.min(pause * 1.5, 150)) {
    const value = await condition()
    if (value) return value
    if (Date.now() > deadline) throw new Error(`Timed out waiting for ${typeof what === 'function' ? what() : what}`)
    await sleep(pause)
  }
}
