// matrix_list_members and matrix_read_recent_messages.
import assert from 'node:assert/strict'
import { test } from 'node:test'
import { bound, prepared } from '../../harness/fixture.mjs'
import { editing, inThread, User } from '../../harness/matrix.mjs'

const MEMBERS = 'matrix_list_members'
const RECENT = 'matrix_read_recent_messages'

test('the roster has the joined members of this room, with namesakes told apart', async (t) => {
  const bridge = await bound(t)
  const { bot, person, roomId, conversation } = bridge
  const namesake = await bridge.addMember('Ada')
  const nameless = await bridge.addMember('Nameless')
  await nameless.rename(roomId, '')
  await (await bridge.addMember('Gone')).inRoom('POST', roomId, '/leave', {})
  const invited = await User.register(bridge.synapse.url, 'Invited')
  await person.inRoom('POST', roomId, '/invite', { user_id: invited.userId })
  await invited.createRoom([bot])
  await bridge.settle()

  const byId = (a, b) => (a.userId < b.userId ? -1 : 1)
  const expected = [
    { userId: bot.userId, displayName: 'Wren' },
    { userId: person.userId, displayName: `Ada (${person.userId})` },
    { userId: namesake.userId, displayName: `Ada (${namesake.userId})` },
    { userId: nameless.userId, displayName: nameless.userId },
  ]
  assert.deepEqual((await conversation.value(MEMBERS)).members.sort(byId), expected.sort(byId))
  await conversation.refusal(MEMBERS, { roomId })
})

for (const [bounded, width] of [
  ['128 members', 5],
  ['16,000 characters', 250],
]) {
  test(`the roster stops at ${bounded}`, async (t) => {
    const bridge = await prepared(t)
    // Really joining 200 users would take Synapse longer than the rest of this file.
    const crowd = Array.from({ length: 200 }, (_, index) => ({
      type: 'm.room.member',
      event_id: `$crowd${index}`,
      room_id: bridge.roomId,
      sender: `@m${index}:hs.test`,
      state_key: `@m${index}:hs.test`,
      origin_server_ts: 1,
      content: { membership: 'join', displayname: String(index).padStart(width, 'x') },
    }))
    const joined = Object.fromEntries(
      crowd.map(({ sender, content }) => [sender, { display_name: content.displayname }]),
    )
    const inflate = {
      sync: (body) => body.rooms?.join?.[bridge.roomId]?.state?.events?.push(...crowd),
      state: (body) => body.push(...crowd),
      members: (body) => body.chunk.push(...crowd),
      joined_members: (body) => Object.assign(body.joined, joined),
    }
    bridge.proxy.hook = (exchange) => {
      const edit = inflate[exchange.path.split('/').at(-1)]
      return edit && exchange.rewrite(edit)
    }
    await bridge.connect()

    const { members } = await bridge.conversation.value(MEMBERS)
    if (width === 5) assert.equal(members.length, 128)
    else assert.ok(members.length > 20 && JSON.stringify(members).length <= 16_000, `${members.length} members`)
  })
}

test('recent messages are ordinary text, oldest first, however much else lies between', async (t) => {
  const bridge = await prepared(t)
  const { bot, person, roomId, conversation } = bridge
  await bridge.say('too old')
  const first = await bridge.say('Wren, plain', { format: 'org.matrix.custom.html', formatted_body: '<i>HTML</i>' })
  const second = await bot.say(roomId, 'my own')
  await bridge.say('a notice', { msgtype: 'm.notice' })
  await bridge.say('in a thread', inThread(first))
  await bridge.say('photo.png', { msgtype: 'm.image', url: 'mxc://hs.test/none' })
  await person.inRoom('PUT', roomId, `/redact/${encodeURIComponent(await bridge.say('regretted'))}/1`, {})
  for (let count = 0; count < 10; count++) await bridge.say('* edit', editing(first, 'edit'))
  await bridge.connect()

  const { messages } = await conversation.value(RECENT, { last: 2 })
  assert.deepEqual(
    messages.map((message) => ({ ...message, time: Number.isFinite(new Date(message.time).getTime()) })),
    [
      { eventId: first, roomId, sender: person.userId, displayName: 'Ada', text: 'Wren, plain', time: true },
      { eventId: second, roomId, sender: bot.userId, displayName: 'Wren', text: 'my own', time: true },
    ],
  )
  assert.deepEqual(await bridge.settle(), [])
})

test('recent messages take a count from 1 to 50, and keep the newest when they are long', async (t) => {
  const bridge = await bound(t)
  const { conversation, roomId } = bridge
  for (const args of [{}, { last: 0 }, { last: 51 }, { last: 1.5 }, { last: '5' }, { last: 5, roomId }]) {
    await conversation.refusal(RECENT, args)
  }
  for (let count = 0; count < 6; count++) await bridge.say('x'.repeat(10_000))
  await bridge.say('newest')
  const result = await conversation.value(RECENT, { last: 50 })
  assert.equal(result.messages.at(-1).text, 'newest')
  assert.ok(result.messages.map(({ text }) => text).join('').length <= 16_000)
})
