// Approvals and questions, as a browser gets them on its socket.
import { once } from 'node:events'
import { since } from './hosts.mjs'
import { until } from './until.mjs'

async function connect(dsh, path, receive) {
  const socket = new WebSocket(dsh.url.replace('http', 'ws') + path, { headers: dsh.headers })
  socket.addEventListener('message', ({ data }) => receive(JSON.parse(data)))
  await once(socket, 'open')
  return socket
}

async function followFirst(dsh, show, clear) {
  const outcomes = []
  const socket = await connect(dsh, '/api/events.mux', ({ rpcId, payload = {} }) => {
    const { type = '', sessionId, approvalId, questionRpcId } = payload
    const id = approvalId ?? questionRpcId ?? rpcId
    if (type.endsWith('/requested')) {
      show(id, payload, (outcome) => {
        const value = { sessionId, approvalId, outcome }
        return dsh.post('/api/respond', { type: 'client-response', rpcId, result: { ok: true, value } })
      })
    } else if (type.endsWith('/resolved')) {
      outcomes.push(payload.outcome)
      clear(id)
    }
  })
  return { socket, outcomes }
}

async function followLater(dsh, show, clear) {
  let clientId
  const socket = await connect(dsh, '/api/remote.mux', ({ value: frame = {} }) => {
    const { type, eventId, agentId, request } = frame
    clientId ??= frame.clientId
    if (type === 'cancel') clear(eventId)
    if (type !== 'waterfall') return
    show(eventId, { sessionId: agentId, ...request }, async (value) => {
      await dsh.send('$events/result', { args: { clientId, eventId, outcome: { kind: 'result', value } } })
      // Only the other browsers are told.
      clear(eventId)
    })
  })
  socket.send(JSON.stringify({ type: 'open', streamId: 'events', endpoint: '$events', payload: { args: {} } }))
  await until(() => clientId, "DSH's event stream")
  return { socket }
}

export async function watchApprovals(dsh) {
  const shown = new Map()
  const approvals = []
  const show = (id, prompt, answer) => {
    shown.set(id, prompt)
    if (prompt.questions) return
    approvals.push({ ...prompt, allow: () => answer('allowed-once'), reject: () => answer('rejected') })
  }
  const follow = since('0.1.2', dsh.release) ? followLater : followFirst
  const { socket, outcomes } = await follow(dsh, show, (id) => shown.delete(id))
  return {
    /** What browsers were told of each request that ended. From 0.1.2 they are not told, and this is undefined. */
    outcomes,
    close: () => socket.close(),
    /** The approvals and questions of a conversation that are on screen now. */
    shown: ({ sessionId }) => [...shown.values()].filter((prompt) => prompt.sessionId === sessionId),
    /** The next approval prompt, with `allow()` and `reject()`. */
    next: () => until(() => approvals.shift(), 'an approval prompt'),
  }
}
