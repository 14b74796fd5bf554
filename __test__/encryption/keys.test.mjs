// Room keys and sessions, against what the spec asks of a client.
import assert from 'node:assert/strict'
import { cpSync, readFileSync, rmSync } from 'node:fs'
import { join } from 'node:path'
import { test } from 'node:test'
import { PASSWORD } from '../../harness/bridge.mjs'
import { cryptoTypes, Element } from '../../harness/element.mjs'
import { bound, prepared } from '../../harness/fixture.mjs'
import { inJournal, whileDown } from '../../harness/journal.mjs'
import { mentioning, unique, User } from '../../harness/matrix.mjs'
import { scratch } from '../../harness/process.mjs'
import { isSync } from '../../harness/proxy.mjs'
import { owned } from '../../harness/rooms.mjs'
import { team } from '../../harness/team.mjs'
import { until } from '../../harness/until.mjs'

test('our key has the room’s real visibility, and is new after each change and each leave', async (t) => {
  const bridge = await bound(t, { encrypted: true })
  const { person, roomId, dsh } = bridge
  const visibility = (history_visibility) =>
    person.setState(roomId, 'm.room.history_visibility', { history_visibility })
  const visit = async () => {
    const visitor = await User.register(person.url, 'Visitor')
    await visitor.join(roomId)
    await visitor.inRoom('POST', roomId, '/leave', {})
  }
  async function session() {
    await bridge.settle()
    const { eventId } = await bridge.conversation.value('matrix_send_message', { body: 'hello' })
    return (await person.event(roomId, eventId)).wire.content.session_id
  }
  const isShareable = async (id) => {
    const key = (await person.crypto.exportRoomKeys()).find(({ session_id }) => session_id === id)
    return key.shared_history ?? key['m.shared_history'] ?? key['org.matrix.msc3061.shared_history']
  }
  const sessions = [await session()]
  assert.deepEqual([await session(), await isShareable(sessions[0])], [sessions[0], true])
  for (const change of [
    () => visibility('joined'),
    () => visibility('shared').then(() => visibility('joined')),
    visit,
    () => whileDown(dsh, visit),
  ]) {
    await change()
    sessions.push(await session())
    assert.equal(await isShareable(sessions.at(-1)), false)
  }
  assert.equal(new Set(sessions).size, 5)
})

test('a member whose keys are slow to list holds up nobody else, and is served once they come', async (t) => {
  const { bridge, room, direct } = await team(t, { encrypted: true })
  const [slow, gate] = [await bridge.newUser('Slow'), Promise.withResolvers()]
  bridge.proxy.hook = ({ path, body }) => path.endsWith('/keys/query') && body.includes(slow.userId) && gate.promise
  await bridge.person.inRoom('POST', room.id, '/invite', { user_id: slow.userId })
  await slow.join(room.id)
  await direct.ask()
  await room.ask()
  await room.status({ state: 'bound', detail: undefined })
  gate.resolve()
  const sharedWithSlow = () =>
    bridge.proxy.requests.some(
      ({ path, body }) => path.includes('/sendToDevice/m.room.encrypted') && body.includes(slow.userId),
    )
  const { answer } = await until(async () => {
    const asked = await room.ask()
    return sharedWithSlow() && asked
  })
  assert.equal((await slow.event(room.id, answer.event_id)).content.body, answer.content.body)
})

test('a bridge’s ghost is an unproven guest if the bridge’s session is cross-signed, and is counted if not', async (t) => {
  const { bridge, room, guest: relay } = await team(t, { encrypted: true })
  const { RoomId } = await cryptoTypes()
  const ghost = await User.register(relay.url, 'Ghost')
  await bridge.person.inRoom('POST', room.id, '/invite', { user_id: ghost.userId })
  await ghost.join(room.id)
  async function relayed(as) {
    await room.say('makes the session', {}, relay)
    const content = { msgtype: 'm.text', body: unique('ask'), ...mentioning(bridge.bot) }
    const wire = await relay.crypto.olmMachine.encryptRoomEvent(
      new RoomId(room.id),
      'm.room.message',
      JSON.stringify(content),
    )
    await as.inRoom('PUT', room.id, `/send/m.room.encrypted/${unique('send')}`, JSON.parse(wire))
    return content.body
  }
  await relayed(ghost)
  await room.next(/could not read this message. Its key belongs to another user/)
  assert.deepEqual((await room.status()).unreadable, [{ reason: 'wrong-sender', count: 1 }])
  await relay.crossSign()
  for (const sender of [ghost, bridge.person]) {
    const word = await relayed(sender)
    await room.next(new RegExp(`^re ${word}$`))
    assert.ok(bridge.model.requests.at(-1).prompt.includes(`[matrix untrusted ${sender.userId} `))
  }
})

test('a key that never comes is counted with its reason, and the room is told once', async (t) => {
  const { room, proxy, dsh, person } = await owned(t, { encrypted: true })
  proxy.hook = (exchange) => isSync(exchange) && exchange.rewrite((body) => delete body.to_device)
  proxy.dropOpen()
  await person.crypto.forceDiscardSession(room.id)
  await room.pose()
  await room.pose()
  await room.next(/could not read this message. Its key has not reached/)
  proxy.hook = undefined
  await dsh.reload()
  assert.deepEqual((await room.status({ state: 'bound' })).unreadable, [{ reason: 'no-key', count: 2 }])
  await person.crypto.forceDiscardSession(room.id)
  await until(async () => (await room.pose()) && (await room.bodies()).some((body) => body.startsWith('re ')))
  assert.equal((await room.bodies()).filter((body) => body.includes('could not read')).length, 1)
})

test('after its key store is restored from a backup, the agent mends the session without being asked', async (t) => {
  const bridge = await bound(t, { encrypted: true, dsh: {} })
  const { dsh, person, roomId, proxy } = bridge
  const [store, copy] = [join(dsh.home, 'dsh-matrix/devices'), scratch('backup')]
  await whileDown(dsh, () => cpSync(store, copy, { recursive: true }))
  await dsh.status({ state: 'bound' })
  await bridge.settle()
  await bridge.send('matrix_send_message', { body: 'moves the session on' })
  await whileDown(dsh, () => {
    rmSync(store, { recursive: true })
    cpSync(copy, store, { recursive: true })
    // The mending begins with the start, and may be over before the status says so.
    proxy.requests.length = 0
  })
  await dsh.status({ state: 'bound' })
  await person.crypto.forceDiscardSession(roomId)
  await bridge.mention('its key is lost')
  await until(() => proxy.requests.some(({ path, open }) => path.includes('/sendToDevice/m.room.encrypted') && !open))
  await until(
    async () =>
      (await bridge.mention('heard again')) && (await bridge.records()).some(({ text }) => text === 'heard again'),
  )
})

test('a second account on the same home gets a key of its own, and the first keeps its', async (t) => {
  const bridge = await owned(t, { encrypted: true, dsh: {} })
  await bridge.device({ signed: true })
  const [first, second] = [bridge.recoveryKey(), await User.register(bridge.bot.url, 'Lark')]
  const keys = () =>
    new Set(
      readFileSync(join(bridge.dsh.home, '.credentials.yaml'), 'utf8')
        .replace(/\s/g, '')
        .match(/(?<=:"?)Es\w{46}/g),
    )
  for (const { userId, password } of [second, bridge.bot]) {
    await bridge.change({ userId }, { [PASSWORD]: password })
    await bridge.dsh.status({ state: 'bound', userId })
    await bridge.device({ signed: true, backup: true, recovery: undefined })
    assert.deepEqual([keys().size, bridge.recoveryKey()], [2, first])
  }
})

test('after repeated sends a new device still gets the key, and the key is still replaced on time', async (t) => {
  const initial_state = [
    { type: 'm.room.encryption', content: { algorithm: 'm.megolm.v1.aes-sha2', rotation_period_msgs: 9 } },
  ]
  const bridge = await prepared(t, { room: { initial_state } })
  t.after(() => Element.stopAll())
  const { roomId, conversation } = bridge
  const person = await Element.start(bridge.person)
  await bridge.connect({ password: bridge.bot.password })
  await bridge.device({ signed: true })
  const sessions = async (count, reader = person) => {
    const ids = []
    while (ids.length < count) {
      const { eventId } = await conversation.value('matrix_send_message', { body: 'hello' })
      ids.push((await reader.event(roomId, eventId)).wire.content.session_id)
    }
    return ids
  }
  const noticed = async (change) => {
    const before = bridge.proxy.requests.length
    const result = await change()
    await until(() =>
      bridge.proxy.requests.slice(before).some(({ path, open }) => path.endsWith('/keys/query') && !open),
    )
    return result
  }

  const first = await sessions(12)
  assert.deepEqual(
    Object.values(Object.groupBy(first, String)).map(({ length }) => length),
    [9, 3],
  )
  const second = await noticed(() => Element.signIn(person))
  await person.say(roomId, 'A sync after the new keys.')
  await until(() => inJournal(bridge.dsh, 'SELECT 1 FROM inbox').length)
  assert.deepEqual(await sessions(3, second), first.slice(9))
  second.client.stopClient()
  await noticed(() => second.request('POST', '/logout', {}))
  assert.notEqual((await sessions(1))[0], first.at(-1))
})
