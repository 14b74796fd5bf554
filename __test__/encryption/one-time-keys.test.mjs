// Our one-time keys and Olm sessions, when the server or the home is not as we left it.
import assert from 'node:assert/strict'
import { cpSync, rmSync } from 'node:fs'
import { join } from 'node:path'
import { test } from 'node:test'
import { whileDown } from '../../harness/journal.mjs'
import { scratch } from '../../harness/process.mjs'
import { isSync } from '../../harness/proxy.mjs'
import { owned } from '../../harness/rooms.mjs'
import { until } from '../../harness/until.mjs'

const calls = ({ proxy }, endpoint) => proxy.requests.filter(({ path }) => path.endsWith(endpoint))

/** Takes one of the agent's one-time keys, and tells whether there was one. */
async function claim({ person, bot, deviceId }) {
  const wanted = { one_time_keys: { [bot.userId]: { [deviceId]: 'signed_curve25519' } } }
  const { one_time_keys } = await person.request('POST', '/keys/claim', wanted)
  return Object.values(one_time_keys[bot.userId]?.[deviceId] ?? {}).some(({ fallback }) => !fallback)
}

/** Takes all of them while the agent is away, and waits until it has made new ones. */
async function useUpKeys(bridge) {
  await whileDown(bridge.dsh, async () => {
    while (await claim(bridge));
  })
  await until(() => claim(bridge), 'new one-time keys')
}

test('new one-time keys are made on a server that leaves out what is empty', async (t) => {
  const bridge = await owned(t, { encrypted: true })
  // By then it has uploaded its fallback key, the answer to which would tell it the count.
  await bridge.room.ask()
  // As Continuwuity and Dendrite do with a count of zero.
  const withoutZero = (body) =>
    body.device_one_time_keys_count?.signed_curve25519 || delete body.device_one_time_keys_count
  bridge.proxy.hook = (exchange) => isSync(exchange) && exchange.rewrite(withoutZero)
  await useUpKeys(bridge)
})

test('a home that goes back to an older copy', async (t) => {
  const bridge = await owned(t, { encrypted: true })
  const { dsh, person, proxy, room, bot } = bridge
  const [state, copy] = [join(dsh.home, 'dsh-matrix'), scratch('backup')]
  const restarted = (action) => whileDown(dsh, action).then(() => room.status({ state: 'bound' }))
  await bridge.device({ signed: true, backup: true })
  await room.ask()

  await t.test('an ordinary start makes no new session', async () => {
    proxy.requests.length = 0
    await restarted(() => cpSync(state, copy, { recursive: true }))
    await room.ask()
    assert.equal(calls(bridge, '/keys/claim').length, 0)
  })

  // The tokens, the one-time keys, the Olm session and both sides' room keys all move on.
  const { authorization } = proxy.requests.findLast(isSync).headers
  const expired = { status: 401, body: { errcode: 'M_UNKNOWN_TOKEN', soft_logout: true } }
  proxy.hook = (exchange) => exchange.headers.authorization === authorization && exchange.respond(expired)
  await useUpKeys(bridge)
  await person.crypto.forceDiscardSession(room.id)
  await room.ask()
  await restarted(() => (rmSync(state, { recursive: true }), cpSync(copy, state, { recursive: true })))

  await t.test('the next post can be read at once', async () => {
    const { eventId } = await (await room.conversation()).value('matrix_send_message', { body: 'back again' })
    assert.equal((await person.event(room.id, eventId)).content.body, 'back again')
  })

  await t.test('the owner’s next message is read, and is proved', async () => {
    await room.command('!help', /!status/)
    await room.ask()
  })

  await t.test('a device that has never written to the agent is heard', async () => {
    const guest = await room.admit('Bo')
    await guest.learnDevice(bot.userId, bridge.deviceId)
    await room.ask({}, guest)
  })
})
