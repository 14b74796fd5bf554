// What matrix_send_message puts in the room, and what it refuses.
import assert from 'node:assert/strict'
import { test } from 'node:test'
import { watchApprovals } from '../../harness/approvals.mjs'
import { valueOf } from '../../harness/conversation.mjs'
import { bound } from '../../harness/fixture.mjs'
import { replyingTo } from '../../harness/matrix.mjs'
import { isUpload } from '../../harness/proxy.mjs'

const SEND = 'matrix_send_message'

test('a message is one plain event with the body unchanged', async (t) => {
  const bridge = await bound(t)
  const bodies = ['  **Hello** <b>Ada</b>\n', '鳥'.repeat(16_000)]
  const results = []
  for (const body of bodies) results.push(await bridge.conversation.value(SEND, { body, voice: false, mentions: [] }))

  const events = await bridge.settleSends()
  assert.deepEqual(
    results,
    events.map((event) => ({ sent: true, eventId: event.event_id })),
  )
  for (const [index, { content }] of events.entries()) {
    assert.deepEqual([content.msgtype, content.body, content.formatted_body], ['m.text', bodies[index], undefined])
    assert.deepEqual(content['m.mentions']?.user_ids ?? [], [])
    assert.equal(typeof content['dsh-parley.send_id'], 'string')
  }
})

test('a reply names its target, and mentions go by exact label', async (t) => {
  const bridge = await bound(t)
  const bo = await bridge.addMember('Bo')
  await bridge.settle()
  const { messages } = await bridge.conversation.value('matrix_read_recent_messages', { last: 1 })
  const replyToEventId = messages[0].eventId

  const content = await bridge.send(SEND, { body: 'Yes.', replyToEventId, mentions: ['Ada', 'Bo', 'Ada'] })
  assert.equal(content.body, 'Yes.')
  assert.deepEqual(content['m.relates_to'], replyingTo(replyToEventId)['m.relates_to'])
  assert.deepEqual(content['m.mentions'].user_ids.sort(), [bridge.person.userId, bo.userId].sort())
})

test('a refused call sends nothing', async (t) => {
  const bridge = await bound(t)
  const { person, bot, roomId, conversation } = bridge
  const foreign = await person.say(await person.createRoom([bot]), 'in another room')
  const body = 'hello'
  const cases = [
    {},
    { body: '' },
    { body: ' \n' },
    { body: 7 },
    { body: 'x'.repeat(16_001) },
    { body, roomId },
    { body, voice: 'yes' },
    { body, replyToEventId: 'not an ID' },
    { body, replyToEventId: `$${'A'.repeat(43)}` },
    { body, replyToEventId: foreign },
    { body, mentions: 'Ada' },
    ...['ada', ' Ada', '@room', person.userId].map((label) => ({ body, mentions: ['Ada', label] })),
  ]
  for (const args of cases) assert.ok((await conversation.refusal(SEND, args)).length < 2_000)
  assert.deepEqual(await bridge.settleSends(), [])
})

test('a stale or ambiguous label is refused with the labels that would work', async (t) => {
  const bridge = await bound(t)
  const { person, roomId, conversation } = bridge
  await person.rename(roomId, 'Grace')
  await bridge.settle()
  const refusal = await conversation.refusal(SEND, { body: 'hello', mentions: ['Ada'] })
  for (const part of ['Ada', '"Grace"', '"Wren"']) assert.ok(refusal.includes(part), refusal)
  assert.ok(!refusal.includes(person.userId), refusal)

  const namesake = await bridge.addMember('Grace')
  await bridge.settle()
  await conversation.refusal(SEND, { body: 'hello', mentions: ['Grace'] })
  assert.deepEqual(await bridge.settleSends(), [])
  const content = await bridge.send(SEND, { body: 'hello', mentions: [`Grace (${namesake.userId})`] })
  assert.deepEqual(content['m.mentions'].user_ids, [namesake.userId])
})

test('voice is one audio event from the speech service, and never falls back to text', async (t) => {
  const bridge = await bound(t)
  const { dsh, conversation, proxy } = bridge
  await conversation.refusal(SEND, { body: 'no service yet', voice: true })
  await dsh.patch({ plugins: ['speech'] })
  for (const body of ['fail', 'wrong type', 'no bytes']) await conversation.refusal(SEND, { body, voice: true })
  assert.ok(!proxy.requests.some(isUpload))

  await conversation.value(SEND, { body: 'Good night.', voice: true })
  const [{ content }, ...others] = await bridge.settleSends()
  assert.deepEqual(others, [])
  assert.deepEqual([content.msgtype, content.body, content.info.mimetype], ['m.audio', '语音消息.mp3', 'audio/mpeg'])
  const audio = JSON.parse(await bridge.person.download(content.url))
  assert.deepEqual(audio, { sessionId: conversation.sessionId, text: 'Good night.' })
  assert.equal(content.info.duration, undefined)

  assert.equal((await bridge.send(SEND, { body: 'silence', voice: true })).info.duration, 2400)
})

test('approveSends asks before each send, and before no read', async (t) => {
  const bridge = await bound(t, { settings: { approveSends: true } })
  const { conversation } = bridge
  const approvals = await watchApprovals(bridge.dsh)
  t.after(() => approvals.close())
  await conversation.value('matrix_list_members')

  for (const [tool, args] of [
    [SEND, { body: 'rejected' }],
    ['matrix_send_file', { path: 'rejected.txt' }],
  ]) {
    const call = await conversation.startCall(tool, args)
    const prompt = await approvals.next()
    assert.equal(prompt.toolName, tool)
    await prompt.reject()
    assert.match(await call.result(), /^Error: .*rejected/)
  }

  const call = await conversation.startCall(SEND, { body: 'allowed' })
  const prompt = await approvals.next()
  assert.deepEqual(await bridge.sent(), [])
  await prompt.allow()
  assert.ok(valueOf(await call.result()).sent)
  assert.deepEqual(
    (await bridge.sent()).map(({ content }) => content.body),
    ['allowed'],
  )
})
