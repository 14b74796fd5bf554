// The client's side of an emoji verification.
import { until } from './until.mjs'

const READY = 3
export const CANCELLED = 5

/** Starts the comparison for a request of matrix-js-sdk's. Gives the `emoji` that it shows, `confirm()` and `done`. */
export async function compare(request) {
  await until(() => request.phase === READY, 'the agent to accept the request')
  const verifier = await request.startVerification('m.sas.v1')
  const done = verifier.verify()
  done.catch(() => {})
  const shown = await until(() => verifier.getShowSasCallbacks(), 'the emoji')
  return { emoji: shown.sas.emoji.map(([symbol]) => symbol), confirm: () => shown.confirm(), done }
}
