// The bridge in an encrypted room, with Element's engine as the other party.
import assert from 'node:assert/strict'
import { randomBytes } from 'node:crypto'
import { readdirSync, statSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { test } from 'node:test'
import { Element } from '../../harness/element.mjs'
import { bound, prepared } from '../../harness/fixture.mjs'
import { mentioning, replyingTo, User } from '../../harness/matrix.mjs'
import { isSend, isSync, isUpload } from '../../harness/proxy.mjs'
import { until } from '../../harness/until.mjs'

const encrypted = true
const texts = (records) => records.map(({ text }) => text)
const inTheClear = (user, ...args) => User.prototype.send.call(user, ...args)

/** Holds back room keys on their way to the bridge, and gives a function that lets them through. */
function withholdKeys({ proxy }) {
  const kept = []
  let released = false
  proxy.hook = (exchange) => {
    if (!isSync(exchange)) return
    return exchange.rewrite((body) => {
      kept.push(...(body.to_device?.events ?? []))
      body.to_device = { events: released ? kept.splice(0) : [] }
    })
  }
  proxy.dropOpen()
  return () => (released = true)
}

test('triggers, replies, history, members, files and voice work, and nothing travels in the clear', async (t) => {
  const bridge = await bound(t, { encrypted, dsh: { plugins: ['speech'] } })
  const { conversation, person, proxy, dsh } = bridge
  await bridge.say('secret context')
  assert.deepEqual(texts((await bridge.delivered(await bridge.mention('secret question'))).records), [
    'secret context',
    'secret question',
  ])

  const { eventId } = await conversation.value('matrix_send_message', { body: 'secret answer', mentions: ['Ada'] })
  assert.deepEqual((await person.event(bridge.roomId, eventId)).content['m.mentions'], { user_ids: [person.userId] })
  await dsh.reload()
  assert.match((await bridge.record(await bridge.say('secret thanks', replyingTo(eventId)))).reply, /secret answer$/)
  const { messages } = await conversation.value('matrix_read_recent_messages', { last: 10 })
  assert.deepEqual(texts(messages), ['secret context', 'secret question', 'secret answer', 'secret thanks'])
  assert.equal((await conversation.value('matrix_list_members')).members.length, 2)

  const data = Buffer.concat([Buffer.from('secret bytes'), randomBytes(100_000)])
  writeFileSync(join(bridge.workspace.path, 'secret.png'), data)
  const file = await bridge.send('matrix_send_file', { path: 'secret.png' })
  assert.deepEqual([file.msgtype, file.url, await person.attachment(file)], ['m.image', undefined, data])
  const voice = await bridge.send('matrix_send_message', { body: 'secret words', voice: true })
  assert.equal((await person.attachment(voice)).length, voice.info.size)

  const writes = proxy.requests.filter((request) => isSend(request) || isUpload(request))
  assert.equal(writes.length, 5)
  for (const { url, body } of writes) assert.ok(!`${url}${body}`.includes('secret'))
  const state = join(dsh.home, 'dsh-matrix')
  for (const name of readdirSync(state, { recursive: true }))
    assert.equal(statSync(join(state, name)).mode & 0o077, 0, name)
})

test('a member who joins later reads what follows, and one who has left does not get the next key', async (t) => {
  const bridge = await bound(t, { encrypted })
  const sessionOf = async (body) => {
    const { eventId } = await bridge.conversation.value('matrix_send_message', { body })
    return bridge.person.event(bridge.roomId, eventId)
  }
  await sessionOf('before')
  const late = await bridge.addMember('Bo')
  await late.learnDevice(bridge.bot.userId, (await bridge.device({})).id)
  assert.equal((await bridge.record(await late.say(bridge.roomId, 'hello', mentioning(bridge.bot)))).text, 'hello')
  const welcome = await sessionOf('welcome')
  assert.equal((await late.event(bridge.roomId, welcome.event_id)).content.body, 'welcome')

  await late.inRoom('POST', bridge.roomId, '/leave', {})
  await bridge.settle()
  assert.notEqual((await sessionOf('after')).wire.content.session_id, welcome.wire.content.session_id)
})

test('a restart and a SIGKILL keep the device, and what came meanwhile arrives once and in order', async (t) => {
  const bridge = await bound(t, { encrypted })
  const before = await bridge.device({ signed: true })
  const expected = []
  for (const signal of ['SIGTERM', 'SIGKILL']) {
    await bridge.dsh.stop(signal)
    // A new session, whose key waits on the server too.
    await bridge.person.crypto.forceDiscardSession(bridge.roomId)
    const missed = Array.from({ length: 30 }, (_, count) => `${signal} ${count}`)
    for (const body of missed) await bridge.mention(body)
    expected.push(...missed)
    await bridge.dsh.start()
    await bridge.dsh.status({ state: 'bound' })
  }
  assert.deepEqual(texts(await bridge.settle()), expected)
  assert.deepEqual(await bridge.device({ signed: true, backup: true }), { ...before, backup: true })
})

test('ciphertext that waits for its key is counted, blocks nothing, and arrives late after a restart', async (t) => {
  const bridge = await bound(t, { encrypted })
  const other = await bridge.addMember('Bo')
  await other.learnDevice(bridge.bot.userId, (await bridge.device({})).id)
  await bridge.delivered(await other.say(bridge.roomId, 'Wren, here is my key'))
  const release = withholdKeys(bridge)
  await bridge.person.crypto.forceDiscardSession(bridge.roomId)
  const sealed = await bridge.mention('sealed')
  await bridge.delivered(await other.say(bridge.roomId, 'Wren, later'))
  assert.equal((await bridge.dsh.readiness()).counters.undecrypted, 1)

  await bridge.restart('SIGKILL')
  release()
  await other.say(bridge.roomId, 'anything, to end the long poll')
  assert.equal((await bridge.record(sealed)).attributes.late, 'true')
  assert.equal(texts(await bridge.settle()).filter((text) => text === 'sealed').length, 1)
  assert.equal((await bridge.dsh.readiness()).counters.undecrypted, 0)
})

test('a message in the clear, one under another sender and a repeated ciphertext are nobody’s words', async (t) => {
  const bridge = await bound(t, { encrypted })
  const { person, roomId, proxy, conversation } = bridge
  const other = await bridge.addMember('Bo')
  const real = await bridge.mention('real')
  await bridge.delivered(real)
  await inTheClear(person, roomId, { msgtype: 'm.text', body: 'Wren, in the clear' })
  await inTheClear(person, roomId, (await person.event(roomId, real)).wire.content, 'm.room.encrypted')
  assert.deepEqual(texts(await bridge.settle()), ['real'])
  assert.ok(
    !texts((await conversation.value('matrix_read_recent_messages', { last: 10 })).messages).includes(
      'Wren, in the clear',
    ),
  )

  let swapped
  const swap = (body) => {
    for (const event of body.rooms?.join?.[roomId]?.timeline?.events ?? []) swapped = event.sender = other.userId
  }
  proxy.hook = (exchange) => isSync(exchange) && !swapped && exchange.rewrite(swap)
  proxy.dropOpen()
  await bridge.mention('as if from Bo')
  await until(() => swapped)
  assert.ok(!texts(await bridge.settle()).includes('as if from Bo'))
})

test('a room that turns encrypted in mid-run stays so, and a token whose device has no keys serves it', async (t) => {
  const bridge = await prepared(t)
  t.after(() => Element.stopAll())
  bridge.person = await Element.start(bridge.person)
  await bridge.connect()
  await bridge.send('matrix_send_message', { body: 'plain' })
  assert.equal(await bridge.bot.deviceKeys(), undefined)

  await bridge.person.encrypt(bridge.roomId)
  const { id, fingerprint } = await bridge.device({ signed: true })
  assert.equal((await bridge.bot.deviceKeys())[`ed25519:${id}`], fingerprint)
  await bridge.person.learnDevice(bridge.bot.userId, id)
  await bridge.delivered(await bridge.mention('sealed'))

  // The server now hides that the room is encrypted.
  bridge.proxy.hook = (exchange) =>
    isSync(exchange) &&
    exchange.rewrite((body) => {
      const state = body.rooms?.join?.[bridge.roomId]?.state
      if (state) state.events = state.events.filter(({ type }) => type !== 'm.room.encryption')
    })
  await bridge.dsh.reload()
  await bridge.dsh.status({ state: 'bound' })
  await bridge.send('matrix_send_message', { body: 'still sealed' })
  assert.deepEqual(
    (await bridge.sent()).map(({ wire }) => Boolean(wire)),
    [false, true],
  )
})

test('the longest bodies go whole or are refused before any send', async (t) => {
  const bridge = await bound(t, { encrypted })
  for (const body of ['鳥'.repeat(16_000), '🪶'.repeat(16_000)]) {
    assert.match(await bridge.conversation.refusal('matrix_send_message', { body }), /too large/)
  }
  assert.equal(bridge.proxy.requests.filter(isSend).length, 0)
  for (const body of ['x'.repeat(16_000), '鳥'.repeat(15_700)])
    assert.equal((await bridge.send('matrix_send_message', { body })).body, body)
})
