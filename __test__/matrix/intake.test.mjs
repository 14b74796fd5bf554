// Which room events reach the conversation, and which of them open a turn.
import assert from 'node:assert/strict'
import { test } from 'node:test'
import { bound, prepared } from '../../harness/fixture.mjs'
import { editing, inThread, mentioning, replyingTo } from '../../harness/matrix.mjs'
import { isSync } from '../../harness/proxy.mjs'

const summary = (records) => records.map(({ text, trigger }) => [text, trigger])

test('context waits for a trigger, and only the send tool speaks in the room', async (t) => {
  const bridge = await bound(t)
  const { person, model } = bridge
  await bridge.say('first')
  await bridge.say('second')
  const trigger = await bridge.mention('@[Little Bird] status?')
  const envelope = await bridge.delivered(trigger)

  assert.equal(envelope.trigger, trigger)
  assert.equal(envelope.source.kind, 'user')
  assert.deepEqual(summary(envelope.records), [
    ['first', false],
    ['second', false],
    ['@[Little Bird] status?', true],
  ])
  const { speaker, attributes } = envelope.records[0]
  assert.equal(speaker, `Speaker: Ada (${person.userId})`)
  assert.deepEqual([attributes.index, attributes.sender, attributes.display_name], ['1', person.userId, 'Ada'])
  assert.ok(Math.abs(Date.parse(attributes.time) - Date.now()) < 600_000, attributes.time)
  assert.ok(model.requests.at(-1).prompt.includes(envelope.text))
  assert.deepEqual(await bridge.settleSends(), [])
  assert.equal((await bridge.settle()).length, 3)
})

test('history, notices, edits, threads, media, blanks, our own words and other rooms stay out', async (t) => {
  const bridge = await prepared(t)
  const { bot, person, roomId } = bridge
  const elsewhere = await person.createRoom([bot])
  for (let count = 0; count < 5; count++) await bridge.mention('from before the first start')
  await bridge.connect()

  const kept = await bridge.say('kept', { format: 'org.matrix.custom.html', formatted_body: '<b>Wren, in HTML</b>' })
  await bridge.mention('a notice', { msgtype: 'm.notice' })
  await bridge.mention('* an edit', editing(kept, 'an edit'))
  await bridge.mention('in a thread', inThread(kept))
  await bridge.mention('photo.png', { msgtype: 'm.image', url: 'mxc://hs.test/none' })
  await bridge.say(' \n ')
  await bot.say(roomId, 'Wren speaking', mentioning(bot))
  await person.say(elsewhere, 'in another room', mentioning(bot))
  assert.deepEqual(summary(await bridge.settle()), [['kept', false]])
})

test('malformed and repeated events are read as far as they go', async (t) => {
  const bridge = await prepared(t)
  // Synapse refuses such events from its own clients, but would relay them from another server.
  const damage = {
    'null mentions': (event) => (event.content['m.mentions'] = null),
    'wrong mentions': (event) => (event.content['m.mentions'] = { user_ids: 7 }),
    'wrong relation': (event) => (event.content['m.relates_to'] = 'text'),
    'wrong format': (event) => (event.content.formatted_body = []),
    'wrong body': (event) => (event.content.body = { text: 1 }),
    'wrong content': (event) => (event.content = 'text'),
  }
  const spoil = (events = []) => {
    for (const event of [...events]) {
      if (event.content?.body === 'repeated') events.splice(events.indexOf(event), 0, event)
      damage[event.content?.body]?.(event)
    }
  }
  bridge.proxy.hook = async (exchange) => {
    if (isSync(exchange)) await exchange.rewrite((body) => spoil(body.rooms?.join?.[bridge.roomId]?.timeline?.events))
    else if (exchange.path.endsWith('/messages')) await exchange.rewrite((body) => spoil(body.chunk))
  }
  await bridge.connect()
  for (const body of [...Object.keys(damage), 'repeated']) await bridge.say(body)
  assert.deepEqual(
    (await bridge.settle()).map(({ text }) => text),
    ['null mentions', 'wrong mentions', 'wrong relation', 'wrong format', 'repeated'],
  )
})

test('the bot ID is removed from the text, unless it is the whole text', async (t) => {
  const bridge = await bound(t)
  const { userId } = bridge.bot
  assert.equal((await bridge.record(await bridge.mention(`${userId} hello`))).text, 'hello')
  assert.equal((await bridge.record(await bridge.mention(userId))).text, userId)
})

test('a reply triggers only if its target is really from the bot', async (t) => {
  const bridge = await bound(t)
  const { bot, roomId } = bridge
  const body = `> <${bot.userId}> Wren asks: tea or coffee?\n\ntea`
  await bridge.say(body, replyingTo(await bridge.say('not from the bot')))
  await bridge.say(body, replyingTo(await bot.say(roomId, 'tea or coffee?')))
  assert.deepEqual(summary(await bridge.settle()), [
    ['not from the bot', false],
    ['tea', false],
    ['tea', true],
  ])
})

test('a reply to a message from before the start quotes it, or is context if it cannot be fetched', async (t) => {
  const bridge = await prepared(t)
  const { bot, roomId } = bridge
  const offer = await bot.say(roomId, `I can water the plants. ${'And more. '.repeat(300)}`)
  // These push the offer out of the first sync.
  for (let count = 0; count < 12; count++) await bridge.say('filler')
  await bridge.connect()

  const { trigger, reply } = await bridge.record(await bridge.say('do that one', replyingTo(offer)))
  assert.ok(trigger)
  assert.ok(reply.startsWith(`In reply to: Wren (${bot.userId}): I can water the plants.`), reply)
  assert.ok(reply.length < 1_000)

  await bridge.say('and this one', replyingTo(`$${'A'.repeat(43)}`))
  assert.deepEqual(summary(await bridge.settle()).at(-1), ['and this one', false])
})

const NAME_CASES = {
  substring: { Wrench: true, 'see https://git.test/Wren/pulls': true, 'nothing here': false },
  word: { Wrench: false, 'see https://git.test/Wren/pulls': false, 'ask @Wren:else.test': false, 'Hi, Wren!': true },
  off: { 'Hi, Wren!': false },
}

for (const [nameMatch, cases] of Object.entries(NAME_CASES)) {
  test(`nameMatch: ${nameMatch}`, async (t) => {
    const bridge = await bound(t, { settings: nameMatch === 'substring' ? {} : { nameMatch } })
    for (const body of Object.keys(cases)) await bridge.say(body)
    assert.deepEqual(summary(await bridge.settle()), Object.entries(cases))
  })
}

test('the current label triggers, also as a word in a script without spaces', async (t) => {
  const bridge = await bound(t, { settings: { nameMatch: 'word' } })
  await bridge.bot.rename(bridge.roomId, '汐')
  await bridge.say('Wren?')
  await bridge.say('汐在吗')
  assert.deepEqual(summary(await bridge.settle()), [
    ['Wren?', false],
    ['汐在吗', true],
  ])
})

test('respondToAll makes a trigger of every message that is taken in', async (t) => {
  const bridge = await bound(t, { settings: { respondToAll: true } })
  await bridge.say('a notice', { msgtype: 'm.notice' })
  const envelope = await bridge.delivered(await bridge.say('good morning'))
  assert.deepEqual(summary(envelope.records), [['good morning', true]])
})

test('allowedSenders hides others live, in quotes and in history', async (t) => {
  const bridge = await prepared(t)
  const { bot, person, roomId, conversation, model } = bridge
  const stranger = await bridge.addMember('Sam')
  await bridge.connect({ allowedSenders: [person.userId, '*:else.test'] })

  const hidden = await stranger.say(roomId, 'forbidden words', mentioning(bot))
  await bridge.mention(`> <${stranger.userId}> forbidden words\n\nwhat about that?`, replyingTo(hidden))
  assert.deepEqual(summary(await bridge.settle()), [['what about that?', true]])
  const { messages } = await conversation.value('matrix_read_recent_messages', { last: 10 })
  assert.equal(messages[0].text, 'what about that?')
  assert.ok(model.requests.every(({ text }) => !text.includes('forbidden')))

  await bridge.connect({ allowedSenders: ['*:hs.test'] })
  await bridge.delivered(await stranger.say(roomId, 'now welcome', mentioning(bot)))
})
