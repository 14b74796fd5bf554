// Members whose server hangs or fails: nobody else waits for them, and their room keys follow.
import assert from 'node:assert/strict'
import { test } from 'node:test'
import { Element } from '../../harness/element.mjs'
import { joinAcross, startFederation, untilFederated } from '../../harness/federation.mjs'
import { User } from '../../harness/matrix.mjs'
import { owned, Room } from '../../harness/rooms.mjs'
import { until } from '../../harness/until.mjs'

const isAbout = ({ path, body }, user) => /\/keys\/(query|claim)$/.test(path) && body.includes(user.userId)

/** Whether the key that `user` has now can decrypt an event. */
async function canRead(user, { wire }) {
  const event = user.client.getEventMapper({ decrypt: false })(structuredClone(wire))
  await user.client.decryptEventIfNeeded(event)
  return !event.isDecryptionFailure()
}

const reads = (user, event) => until(() => canRead(user, event), `${user.userId} to read ${event.event_id}`, 120_000)

test('a member’s server hangs', async (t) => {
  const federation = await startFederation()
  t.after(() => federation.stop())
  const bridge = await owned(t, { encrypted: true, synapse: federation.home })
  const { person, proxy, dsh, room: direct } = bridge
  const room = await Room.served(bridge, { name: 'Team' })
  await person.setState(room.id, 'm.room.history_visibility', { history_visibility: 'joined' })
  const far = await Element.start(await User.register(federation.remote.url, 'Far'))
  const before = (await room.ask()).answer
  const missed = []

  await t.test('another room is answered while the request about them is open', async () => {
    // Synapse would give up after some seconds. This keeps the request open for as long as the test needs.
    const gate = Promise.withResolvers()
    proxy.hook = (exchange) => isAbout(exchange, far) && exchange.path.endsWith('/claim') && gate.promise
    await joinAcross(person, far, room.id)
    await person.learnDevice(far.userId, far.deviceId)
    await untilFederated(far, room.id, await room.say('Welcome.'))
    federation.split('hang')
    const word = await room.pose()
    const held = await until(() => proxy.requests.find((it) => isAbout(it, far) && it.path.endsWith('/claim')))
    try {
      await direct.ask()
      assert.ok(held.open)
    } finally {
      gate.resolve()
    }
    missed.push(await room.next(new RegExp(`^re ${word}$`)))
  })

  await t.test('they read what was sent meanwhile, across a restart, and nothing from before they came', async () => {
    await bridge.restart('SIGKILL')
    missed.push((await room.ask()).answer)
    assert.equal(new Set([before, ...missed].map(({ wire }) => wire.content.session_id)).size, 2)
    await dsh.reload()
    federation.heal()
    for (const event of missed) await reads(far, event)
    assert.equal(await canRead(far, before), false)
  })
})

test('a query of devices that gives only failures', async (t) => {
  const bridge = await owned(t, { encrypted: true })
  const { person, proxy, room: direct } = bridge
  const room = await Room.served(bridge, { name: 'Team' })
  const [stays, leaves] = [await bridge.newUser('Stays'), await bridge.newUser('Leaves')]
  const failures = { [person.userId.replace(/^.*?:/, '')]: {} }
  let failing = [stays, leaves]
  proxy.hook = (exchange) => failing.some((user) => isAbout(exchange, user)) && exchange.respond({ body: { failures } })
  for (const user of failing) {
    await person.inRoom('POST', room.id, '/invite', { user_id: user.userId })
    await user.join(room.id)
  }

  const { answer } = await room.ask()
  await direct.ask()
  await person.inRoom('POST', room.id, '/ban', { user_id: leaves.userId })
  await room.ask()
  failing = []
  await reads(stays, answer)
  const { answer: later } = await room.ask()
  await reads(stays, later)
  const sent = proxy.requests.filter(({ path }) => path.includes('/sendToDevice/'))
  assert.ok(!sent.some(({ body }) => body.includes(leaves.userId)))
})

test('while an owner’s devices cannot be listed, a new session waits, and an unsigned one is owed nothing', async (t) => {
  const bridge = await owned(t, { encrypted: true })
  const { person, proxy, bot } = bridge
  const room = await Room.served(bridge, { name: 'Team' })
  const guest = await room.admit('Bo')
  await room.ask()
  const failures = { [person.userId.replace(/^.*?:/, '')]: {} }
  proxy.hook = (exchange) => isAbout(exchange, person) && exchange.respond({ body: { failures } })
  const [signed, unsigned] = [await Element.signIn(person), await Element.signIn(person)]
  await person.learnDevice(person.userId, signed.deviceId)
  await person.crypto.crossSignDevice(signed.deviceId)
  await signed.learnDevice(bot.userId, bridge.deviceId)
  await guest.learnDevice(person.userId, signed.deviceId)

  const word = await room.pose({}, signed)
  await until(async () => (await room.status()).unreadable.length)
  const { eventId } = await (await room.conversation()).value('matrix_send_message', { body: 'meanwhile' })
  const missed = await guest.event(room.id, eventId)
  proxy.hook = undefined
  for (const session of [person, signed]) await reads(session, missed)
  await room.next(new RegExp(`^re ${word}$`))
  const keys = proxy.requests.filter(({ path }) => path.includes('/sendToDevice/m.room.encrypted'))
  assert.ok(!keys.some(({ body }) => body.includes(unsigned.deviceId)))
})
