// What a room sees while a turn runs.
import assert from 'node:assert/strict'
import { test } from 'node:test'
import { owned } from '../../harness/rooms.mjs'
import { slowCommand } from '../../harness/shell.mjs'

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
