// Three ways to read a room. Each loads its code, resolves when it is ready, and gives `take` every message's text.
import { startBridge } from '../../stand-in.mjs'
import { until } from '../../../harness/until.mjs'

const nothing = { not_types: ['*'] }

/** As the bridge's own. */
const filterFor = (roomId) => ({
  presence: nothing,
  account_data: nothing,
  room: { rooms: roomId && [roomId], ephemeral: nothing, account_data: nothing, timeline: { limit: 50 } },
})

export async function get({ url, token }, path, query) {
  const headers = { authorization: `Bearer ${token}` }
  const response = await fetch(`${url}/_matrix/client/v3${path}?${new URLSearchParams(query)}`, { headers })
  if (!response.ok) throw new Error(`${path}: ${response.status}`)
  return response.json()
}

export async function parley(job, take) {
  const { loadAddon } = await import('../../../lib/addon.js')
  const bridge = startBridge(
    loadAddon(),
    { ...job, password: job.encrypted && !job.roomIds ? job.password : undefined },
    take,
  )
  const isReady = async () => {
    const { state, device, rooms } = await bridge.readiness()
    const served = rooms.filter((room) => room.state === 'bound').length === (job.roomIds?.length ?? 1)
    const hasKeys = job.roomIds ? device?.fingerprint : device?.signed
    return state === 'bound' && served && (!job.encrypted || hasKeys) && { deviceId: device?.id }
  }
  // A room is ready only when it has read all that it missed. The trial has a time limit of its own.
  return { ...(await until(isReady, 'the bridge to be ready', Infinity)), bridge, stop: () => bridge.stop() }
}

export async function sdk({ url: baseUrl, userId, deviceId, token: accessToken, roomId, encrypted }, take) {
  // Its call sessions log past the client's logger.
  console.debug = console.info = () => {}
  const { createClient, Filter } = await import('matrix-js-sdk')
  const { keepKeyCount, silentLogger } = await import('../../../harness/element.mjs')
  const client = createClient({ baseUrl, userId, deviceId, accessToken, logger: silentLogger })
  const read = (event) => event.getType() === 'm.room.message' && take(event.getContent().body)
  if (encrypted) {
    await client.initRustCrypto({ useIndexedDB: false })
    keepKeyCount(client.getCrypto())
  }
  client.on(encrypted ? 'Event.decrypted' : 'Room.timeline', read)
  const filter = Filter.fromJson(userId, undefined, filterFor(roomId))
  await client.startClient({ filter, initialSyncLimit: 1, lazyLoadMembers: true, disablePresence: true })
  await until(() => client.isInitialSyncComplete())
  return { deviceId }
}

/** A long poll that keeps nothing. */
export async function bare(job, take) {
  const filter = JSON.stringify(filterFor(job.roomId))
  async function poll(since) {
    for (;;) {
      const { next_batch, rooms } = await get(job, '/sync', { filter, since, timeout: 25_000 })
      for (const { content } of rooms?.join?.[job.roomId]?.timeline.events ?? []) take(content.body ?? '')
      since = next_batch
    }
  }
  void poll((await get(job, '/sync', { filter })).next_batch)
  return {}
}
