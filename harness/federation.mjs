// Synapses that federate on loopback. Each is reached through a relay, which a test can make refuse or hang.
import { connect, createServer } from 'node:net'
import { dirname, join } from 'node:path'
import { freePort, listen } from './loopback.mjs'
import { startSynapse } from './synapse.mjs'
import { privateCa } from './tls.mjs'
import { until } from './until.mjs'

const unlimited = { per_second: 10_000, burst_count: 10_000 }

/** `pass`, `refuse` and `hang` say what becomes of connections from now on, and each ends those that are open. */
async function startRelay(target) {
  const open = new Set()
  let mode = 'pass'
  const server = createServer((client) => {
    const sockets = mode === 'pass' ? [client, connect(target, '127.0.0.1')] : [client]
    const end = () => {
      open.delete(end)
      for (const socket of sockets) socket.destroy()
    }
    open.add(end)
    for (const socket of sockets) socket.on('error', end).on('close', end)
    if (mode === 'pass') client.pipe(sockets[1]).pipe(client)
    else if (mode === 'hang') client.resume()
    else end()
  })
  const become = (next) => () => {
    if (mode !== next) for (const end of open) end()
    mode = next
  }
  return { ...(await listen(server)), pass: become('pass'), refuse: become('refuse'), hang: become('hang') }
}

let certificates

/** Like `startSynapse`, with a `relay` through which other such servers reach it. Clients do not go through that. */
export async function startFederatingSynapse(overrides = {}) {
  const folder = dirname((await (certificates ??= privateCa())).caFile)
  const port = await freePort()
  const relay = await startRelay(port)
  const synapse = await startSynapse({
    // A name with a port needs no well-known file.
    server_name: `localhost:${relay.port}`,
    listeners: [
      { port, type: 'http', tls: true, bind_addresses: ['127.0.0.1'], resources: [{ names: ['federation'] }] },
    ],
    tls_certificate_path: join(folder, 'server.pem'),
    tls_private_key_path: join(folder, 'server.key'),
    federation_verify_certificates: false,
    federation_domain_whitelist: undefined,
    ip_range_blacklist: ['0.0.0.0/0', '::/0'],
    ip_range_whitelist: ['127.0.0.1'],
    // By default a server that failed is left alone for ten minutes.
    federation: {
      max_long_retries: 600,
      max_long_retry_delay: '1s',
      max_short_retry_delay: '1s',
      destination_min_retry_interval: '1s',
      destination_max_retry_interval: '2s',
    },
    rc_federation: { sleep_limit: 10_000, reject_limit: 10_000, concurrent: 100 },
    rc_joins: { local: unlimited, remote: unlimited },
    ...overrides,
  })
  return Object.assign(synapse, { relay, close: () => Promise.all([synapse.stop(), relay.close()]) })
}

/** Two servers. `split('refuse')` or `split('hang')` keeps each from the other until `heal`. */
export async function startFederation() {
  const servers = await Promise.all([startFederatingSynapse(), startFederatingSynapse()])
  const set = (mode) => servers.forEach(({ relay }) => relay[mode]())
  return {
    home: servers[0],
    remote: servers[1],
    split: (mode = 'refuse') => set(mode),
    heal: () => set('pass'),
    stop: () => Promise.all(servers.map((server) => server.close())),
  }
}

/** Has `user` join a room of another server, on `inviter`'s invitation, and waits until both servers know all of it. */
export async function joinAcross(inviter, user, roomId) {
  await inviter.inRoom('POST', roomId, '/invite', { user_id: user.userId })
  await user.join(roomId)
  // A server joins before it has the whole state, and answers this only once it does.
  await user.inRoom('GET', roomId, '/members')
}

/** Waits until `user`'s server has an event. */
export const untilFederated = (user, roomId, eventId) =>
  until(
    () => user.inRoom('GET', roomId, `/event/${encodeURIComponent(eventId)}`).catch(() => false),
    `${eventId} to reach the server of ${user.userId}`,
    90_000,
  )
