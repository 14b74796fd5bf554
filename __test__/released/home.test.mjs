// What commit cc0a654 stored opens whole.
import assert from 'node:assert/strict'
import { test } from 'node:test'
import { startBridge } from '../../bench/stand-in.mjs'
import { parseEnvelope } from '../../harness/envelope.mjs'
import { until } from '../../harness/until.mjs'
import { addon } from './addon.mjs'
import { frozen, frozenHome, frozenHomeserver } from './frozen-home.mjs'

const { userId, roomId, remoteRoomId } = frozen

test('the journal and the key store of the first release', async (t) => {
  const { home, meta } = frozenHome()
  const { url, requests, tell } = await frozenHomeserver(t)
  const offers = []
  const account = { home, url, userId, roomId, password: 'never sent' }
  const bridge = startBridge(addon, account, (text) => offers.push(parseEnvelope(text)))
  t.after(() => bridge.stop())
  const heard = () => offers.flatMap(({ records }) => records.map(({ text, trigger }) => [text, trigger]))
  const pagedFrom = (id) => requests.filter(({ path }) => path.includes(id)).map(({ query }) => query.get('from'))

  await t.test('the envelope in flight and the buffer enter once and in order', async () => {
    await until(() => heard().length === 4)
    assert.deepEqual(heard(), [
      ['context in flight', false],
      ['trigger in flight', true],
      ['context that waits', false],
      ['trigger that waits', true],
    ])
  })

  await t.test('the pending send leaves under its transaction ID, encrypted', async () => {
    await until(async () => (await bridge.readiness()).counters.sendsPending === 0)
    assert.deepEqual(
      requests.filter(({ path }) => path.includes('/send/')).map(({ path }) => path),
      [`/_matrix/client/v3/rooms/${roomId}/send/m.room.encrypted/${frozen.transactionId}`],
    )
  })

  await t.test('the device is the same, with its token and its keys', async () => {
    const { id, fingerprint } = (await bridge.readiness()).device
    assert.deepEqual([id, fingerprint], [frozen.device.id, frozen.device.fingerprint])
    const tokens = new Set(requests.flatMap(({ token }) => token ?? []))
    assert.deepEqual([...tokens], [`Bearer ${meta[`login:${userId}`].access_token}`])
    assert.ok(!requests.some(({ path }) => path.endsWith('/login')))
  })

  await t.test('a stored room key decrypts, and so does the key that was missing when it comes', async () => {
    assert.equal((await bridge.readiness()).counters.undecrypted, 1)
    const event = { type: 'm.room.encrypted', event_id: '$new', sender: frozen.sender, content: frozen.ciphertext }
    tell({ rooms: { join: { [roomId]: { timeline: { events: [{ ...event, origin_server_ts: Date.now() }] } } } } })
    await until(() => heard().length === 6)
    tell({ to_device: { events: frozen.withheld } })
    await until(() => heard().length === 7)
    assert.deepEqual(heard().slice(4), [
      ['context at the end', false],
      ['under a stored key', true],
      ['trigger without its key', true],
    ])
  })

  await t.test('both rooms are read on from their cursors', async (t) => {
    const nothing = async () => null
    const node = new addon.CrosstalkNode(
      {
        dshHome: home,
        config: { remote: { roomId: remoteRoomId, machine: 'desk', users: [userId] } },
        host: { listSessions: async () => [], wake: nothing, hasWorkspaces: async () => true, stopTurn: nothing },
        sessions: { offer: nothing, locate: nothing, withdraw: nothing, inspect: nothing, summarize: nothing },
        log: console.error,
      },
      new addon.Conversations(home, 'run'),
    )
    const cancellation = new addon.Cancellation()
    const carrying = bridge.carry(node, cancellation)
    t.after(async () => (cancellation.cancel(), await carrying, node.stop()))
    await until(() => pagedFrom(remoteRoomId).includes(meta['cursor:remote'].token))
    assert.ok(pagedFrom(roomId).includes(meta['cursor:bridge'].token))
  })
})
