// From 0.1.2 DSH's RPC has other names and payloads. Tests make the first release's calls, and this translates.
import { randomUUID } from 'node:crypto'

/** `send(method, payload)` makes one call under /api. */
export function laterRpc(send, method, payload, channel) {
  if (channel !== '/api') return send(`${channel.slice(1)}/${method}`, payload)
  const call = (name, args) => send(name.replace('.', '/'), { args })
  if (method === 'session.history') return history(call, payload)
  if (method === 'session.list') return call(method, { _request: payload })
  if (method === 'session.prompt') return call(method, { request: { requestId: randomUUID(), ...payload } })
  if (method === 'agentPreset.select') {
    return call('agentPresets.select', { agentId: payload.sessionId, agentPreset: payload.agentPreset })
  }
  return call(method, /^(settings|credentials)\./.test(method) ? payload : { request: payload })
}

async function history(call, { sessionId, maxMessages }) {
  const page = (throughSeq) =>
    call('session.page', { request: { address: { kind: 'session', sessionId }, throughSeq, maxMessages } })
  // No call gives the end of a log, but asking past it does.
  const { records } = await page(2 ** 31).catch((error) => {
    const [, cursor] = error.message.match(/past cursor (-?\d+)/) ?? []
    if (!cursor) throw error
    return page(Number(cursor))
  })
  return { events: records }
}
