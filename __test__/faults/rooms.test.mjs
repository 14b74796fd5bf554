// A fault in one room shows in that room's status, and stalls no other.
import assert from 'node:assert/strict'
import { globSync, readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { test } from 'node:test'
import { Tab } from '../../harness/browser.mjs'
import { Bridge } from '../../harness/bridge.mjs'
import { createWorkspace } from '../../harness/conversation.mjs'
import { host } from '../../harness/fixture.mjs'
import { inJournal, whileDown } from '../../harness/journal.mjs'
import { mentioning } from '../../harness/matrix.mjs'
import { isSync } from '../../harness/proxy.mjs'
import { conversationsIn, echo, owned, Room } from '../../harness/rooms.mjs'
import { until } from '../../harness/until.mjs'

async function unaffected({ room, dsh }) {
  await room.ask()
  await room.status({ state: 'bound', detail: undefined })
  await dsh.status({ state: 'bound', detail: undefined })
}

test('one room at fault', async (t) => {
  const bridge = await owned(t, { dsh: {} })
  const { dsh, proxy, person, bot, model } = bridge

  await t.test('a kick, and a new invitation', async () => {
    const room = await Room.served(bridge)
    const { word } = await room.ask()
    await person.inRoom('POST', room.id, '/kick', { user_id: bot.userId })
    await room.status({ state: 'failed', detail: 'removed-from-room' })
    await unaffected(bridge)
    await person.inRoom('POST', room.id, '/invite', { user_id: bot.userId })
    assert.ok((await room.ask()).request.text.includes(word))
  })

  await t.test('a write that fails', async () => {
    const room = await Room.served(bridge)
    const [{ key }] = inJournal(dsh, 'SELECT key FROM room WHERE room_id = ?', room.id)
    const fail = `CREATE TRIGGER fail BEFORE INSERT ON inbox WHEN NEW.room = ${key} BEGIN SELECT RAISE(ABORT, 'no'); END`
    await whileDown(dsh, () => inJournal(dsh, fail))
    const word = await room.pose()
    await room.status({ state: 'failed', detail: 'journal-unavailable' })
    await unaffected(bridge)
    await whileDown(dsh, () => inJournal(dsh, 'DROP TRIGGER fail'))
    await room.next(new RegExp(word))
  })

  await t.test('a gap that the server will not page', async () => {
    const room = await Room.served(bridge)
    proxy.hook = (exchange) => exchange.path.endsWith(`${room.id}/messages`) && exchange.respond({ status: 502 })
    const word = await whileDown(dsh, () => room.pose())
    await room.status({ detail: 'server-error' })
    await unaffected(bridge)
    proxy.hook = undefined
    await room.next(new RegExp(word))
  })

  await t.test('an envelope in flight whose log cannot be read', async () => {
    const room = await Room.served(bridge)
    await room.ask()
    const { sessionId } = await room.status()
    await dsh.stop()
    const [{ id }] = inJournal(dsh, 'SELECT id FROM chat WHERE session_id = ?', sessionId)
    const flight = { id: 'parley-1', session_id: sessionId, text: 'text', through: 0, event_id: '$event', thread: null }
    inJournal(dsh, 'INSERT INTO in_flight VALUES (?, ?)', id, JSON.stringify(flight))
    const [log] = globSync(join(dsh.home, '**', sessionId, '*.jsonl*'))
    const sound = readFileSync(log)
    writeFileSync(log, Buffer.concat([sound.subarray(0, 200), Buffer.alloc(64, 7), sound.subarray(264)]))
    await dsh.start()
    await room.status({ state: 'failed', detail: 'session-inspection-failed' })
    await unaffected(bridge)
    writeFileSync(log, sound)
    await room.ask()
  })

  await t.test('a preset that DSH does not have', async () => {
    const room = await Room.served(bridge)
    await bridge.change({ rooms: { [room.id]: { permissions: 'unheard-of' } } })
    const word = await room.pose()
    await room.next(/did not create a conversation/)
    await room.status({ detail: 'conversation-not-created' })
    await unaffected(bridge)
    assert.ok(!model.requests.some(({ text }) => text.includes(word)))
    await bridge.change({ rooms: {} })
    await room.next(new RegExp(word))
  })

  await t.test('a full backlog', async () => {
    const room = await Room.served(bridge)
    const turn = model.hold()
    await room.pose()
    await turn.reached()
    const content = { msgtype: 'm.text', body: 'flood', ...mentioning(bot) }
    const flood = Array.from({ length: 5000 }, (_, at) => ({
      type: 'm.room.message',
      sender: person.userId,
      event_id: `$flood${at}`,
      content,
    }))
    proxy.hook = (exchange) =>
      isSync(exchange) &&
      exchange.rewrite(({ rooms }) => rooms?.join?.[room.id]?.timeline.events.push(...flood.splice(0)))
    proxy.dropOpen()
    await until(() => proxy.requests.some((exchange) => exchange.open && exchange.query.get('timeout') === '25000'))
    await room.say('open the gates')
    await until(async () => (await room.status()).counters.waiting > 5000)
    await room.say('held back')
    await room.status({ state: 'bound', detail: 'backlog-full' })
    await unaffected(bridge)
  })
})

test('a key that is missing in one room', async (t) => {
  const bridge = await owned(t, { encrypted: true })
  await bridge.room.ask()
  const room = await Room.served(bridge)
  const withhold = (body) => delete body.to_device
  bridge.proxy.hook = (exchange) => isSync(exchange) && exchange.rewrite(withhold)
  bridge.proxy.dropOpen()
  await bridge.person.crypto.forceDiscardSession(room.id)
  await room.pose()
  await until(async () => (await room.status()).counters.undecrypted === 1)
  await unaffected(bridge)
  assert.equal((await bridge.room.status()).counters.undecrypted, 0)
})

test('a kill at each step of making a conversation makes one, and the message enters it once', async (t) => {
  const bridge = await owned(t, { dsh: { plugins: ['crash'] } })
  const { dsh } = bridge
  for (const moment of ['session/created', 'session/title', 'turn/start']) {
    const [room, workspace] = [await Room.served(bridge), await createWorkspace(dsh)]
    await bridge.change({ rooms: { [room.id]: { workspaceId: workspace.workspaceId } } })
    await dsh.rpc('at', { moment }, '/test-crash')
    const word = await room.pose()
    await dsh.child.ended
    const [{ session_id }] = inJournal(
      dsh,
      'SELECT session_id FROM chat JOIN room ON key = room WHERE room_id = ?',
      room.id,
    )
    await dsh.start()
    await room.next(new RegExp(`^re ${word}$`))
    assert.equal(
      (await room.ask()).request.messages.filter(({ role, text }) => role === 'user' && text.includes(word)).length,
      1,
    )
    assert.deepEqual(
      (await conversationsIn(bridge, workspace)).map(({ sessionId }) => sessionId),
      [session_id],
      moment,
    )
    assert.equal((await room.bodies()).length, 2)
  }
})

test('a successor that does not point back, or is less encrypted, gets no conversation', async (t) => {
  const bridge = await owned(t, { encrypted: true })
  const { person } = bridge
  for (const pointsBack of [false, true]) {
    const old = await Room.served(bridge)
    const { word } = await old.ask()
    const { sessionId } = await old.status()
    const creation_content = pointsBack ? { predecessor: { room_id: old.id } } : {}
    const encryption = pointsBack ? [] : [{ type: 'm.room.encryption', content: { algorithm: 'm.megolm.v1.aes-sha2' } }]
    const next = new Room(bridge, await person.createRoom([], { creation_content, initial_state: encryption }))
    await person.setState(old.id, 'm.room.tombstone', { body: 'moved', replacement_room: next.id })
    await next.status({ state: 'bound' })
    await person.learnDevice(bridge.bot.userId, bridge.deviceId)
    assert.ok(!(await next.ask()).request.text.includes(word))
    await old.status({ detail: 'room-upgraded', sessionId })
  }
})

test('of two machines on one account only one serves the owners’ rooms, and the card can take over', async (t) => {
  const first = await owned(t)
  const dsh = await host(t, {})
  const second = Object.assign(new Bridge(), first, { dsh, model: dsh.model, workspace: await createWorkspace(dsh) })
  dsh.model.handler = echo
  await second.connect(
    { roomId: '', owners: [first.person.userId], password: first.bot.password },
    { detail: 'served-elsewhere' },
  )
  const before = await first.room.ask()

  const tab = await Tab.onCard(t, dsh)
  await tab.button('Serve them here').click()
  await first.dsh.status({ detail: 'served-elsewhere' })
  await tab.shows('Private')
  await tab.screenshot('rooms')
  const after = await new Room(second, first.roomId).ask()
  assert.deepEqual(await first.room.bodies(), [`re ${before.word}`, `re ${after.word}`])
  assert.deepEqual([first.model.requests.length, dsh.model.requests.length], [1, 1])
})
