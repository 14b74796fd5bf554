import { setTimeout as sleep } from 'node:timers/promises'

/** Only a failure waits this long. Several DSHs, a browser and a compiler may share two cores. */
export const PATIENCE_MS = Number(process.env.PARLEY_PATIENCE_MS ?? 90_000)

/** Each poll costs DSH or Synapse milliseconds, which the other test files need. A benchmark or a demo runs alone. */
const PAUSES = process.env.NODE_TEST_CONTEXT
  ? { first: 25, factor: 2, longest: 400 }
  : { first: 10, factor: 1.5, longest: 150 }

/** Polls until `condition` gives something truthy, and returns that. `what` may be a function, called on timeout. */
export async function until(condition, what = String(condition), timeoutMs = PATIENCE_MS) {
  const deadline = Date.now() + timeoutMs
  for (let pause = PAUSES.first; ; pause = Math.min(pause * PAUSES.factor, PAUSES.longest)) {
    const value = await condition()
    if (value) return value
    if (Date.now() > deadline) throw new Error(`Timed out waiting for ${typeof what === 'function' ? what() : what}`)
    await sleep(pause)
  }
}
