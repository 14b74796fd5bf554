// What a room sees while a turn runs, and while a message waits.
import assert from 'node:assert/strict'
import { test } from 'node:test'
import { owned, Room } from '../../harness/rooms.mjs'
import { slowCommand } from '../../harness/shell.mjs'
import { until } from '../../harness/until.mjs'

test('a long turn has one notice that is edited in place, and then a new message with the answer', async (t) => {
  const bridge = await owned(t, { encrypted: true, settings: { permissions: 'danger-full-access' } })
  const { room, workspace } = bridge
  const command = slowCommand(workspace, { narration: 'First the tests.' })
  const rest = Promise.withResolvers()
  async function* text() {
    yield 'They pass'
    await rest.promise
    yield ', all nine.'
  }
  await room.request([command.reply, { text: text() }])
  const notice = await room.next(/^⏳ Running `for i in .*`…\n\nFirst the tests\.$/)
  assert.equal(notice.content.msgtype, 'm.notice')
  command.finish()
  const edits = [await room.next(/^⏳ Thinking…\n\nThey pass$/)]
  rest.resolve()
  assert.equal((await room.next(/^They pass, all nine\.$/)).content['m.relates_to'], undefined)
  edits.push(await room.next(/^Finished in \d+s\.$/))
  for (const { content, wire } of edits) {
    assert.deepEqual(content['m.relates_to'], { rel_type: 'm.replace', event_id: notice.event_id })
    assert.ok(wire)
  }
})

test('outside a private room progress has no arguments, and a message that waits is marked until its turn', async (t) => {
  const bridge = await owned(t, { settings: { permissions: 'danger-full-access' } })
  const room = await Room.served(bridge)
  await room.admit('Bo')
  await room.status({ private: false })
  const command = slowCommand(bridge.workspace)
  await room.request([command.reply, 'Done.'])
  await room.next(/^⏳ Using the tool `bash`…$/)
  const waiting = await room.request(['Done too.'])
  const mark = async () => (await room.sent()).find(({ type }) => type === 'm.reaction')?.content
  assert.partialDeepStrictEqual((await until(mark))['m.relates_to'], { event_id: waiting, key: '⏳' })
  command.finish()
  await room.next(/^Done too\.$/)
  await until(async () => !(await mark())['m.relates_to'])
  assert.ok(!JSON.stringify(await room.sent()).includes(command.file))
})
