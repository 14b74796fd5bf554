import { once } from 'node:events'
import { until } from './until.mjs'

/** Listens for approval prompts on the browser's socket. */
export async function watchApprovals(dsh) {
  const socket = new WebSocket(`${dsh.url.replace('http', 'ws')}/api/events.mux`)
  const frames = []
  const outcomes = []
  socket.addEventListener('message', ({ data }) => {
    const frame = JSON.parse(data)
    if (frame.payload?.type === 'approval/requested') frames.push(frame)
    if (frame.payload?.type.endsWith('/resolved')) outcomes.push(frame.payload.outcome)
  })
  await once(socket, 'open')
  return {
    /** What browsers were told of each request that ended. */
    outcomes,
    close: () => socket.close(),
    /** The next prompt, with `allow()` and `reject()`. */
    async next() {
      const { rpcId, payload } = await until(() => frames.shift(), 'an approval prompt')
      const answer = (outcome) => {
        const value = { sessionId: payload.sessionId, approvalId: payload.approvalId, outcome }
        return dsh.post('/api/respond', { type: 'client-response', rpcId, result: { ok: true, value } })
      }
      return { ...payload, allow: () => answer('allowed-once'), reject: () => answer('rejected') }
    },
  }
}
