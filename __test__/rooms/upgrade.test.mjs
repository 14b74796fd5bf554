// Synapse refuses the agent's posts in a room that was upgraded, and a post in a thread of another room.
import assert from 'node:assert/strict'
import { test } from 'node:test'
import { inThread, replyingTo } from '../../harness/matrix.mjs'
import { isSend } from '../../harness/proxy.mjs'
import { makeRepository } from '../../harness/repository.mjs'
import { calling, owned, Room } from '../../harness/rooms.mjs'
import { slowCommand } from '../../harness/shell.mjs'
import { until } from '../../harness/until.mjs'

test('all that is under way in a room goes on in the room that replaces it', async (t) => {
  const bridge = await owned(t, { settings: { permissions: 'danger-full-access' } })
  const { model, workspace, person, bot, proxy } = bridge
  const git = makeRepository(workspace.path, { 'a.txt': 'one\n' })
  const old = await Room.served(bridge, { name: 'Old' })

  const job = slowCommand(workspace, { background: true })
  await old.request([job.reply, 'It runs.'], inThread(await old.say('A topic')))
  await old.next(/^It runs/)

  const taskEnds = model.hold(({ system, results }) => system.includes('your own branch') && results.length > 0)
  model.script('Draft the notes', calling('write', { file_path: 'notes.md', content: 'Draft\n' }))
  await old.say('!task Draft the notes')
  await old.next(/^\[draft-notes\]/)
  await taskEnds.reached()

  const isAnswer = (exchange) => isSend(exchange) && exchange.body.includes('It was held up')
  proxy.hook = (exchange) => isAnswer(exchange) && exchange.drop()
  await old.request(['It was held up.'])
  await until(() => proxy.requests.some(isAnswer))
  const { replacement_room } = await person.inRoom('POST', old.id, '/upgrade', { new_version: '11' })
  await old.status({ detail: 'room-upgraded' })
  let refusal
  proxy.hook = async (exchange) => isAnswer(exchange) && exchange.respond((refusal = await exchange.forward()))
  await until(() => refusal?.status === 403)
  await person.inRoom('POST', replacement_room, '/invite', { user_id: bot.userId })
  const room = new Room(bridge, replacement_room)
  await room.status({ state: 'bound' })

  await t.test('an answer that was on its way', async () => {
    await room.next(/^It was held up/)
    assert.deepEqual(await room.rest(), [])
  })

  await t.test('a job that was started in a thread', async () => {
    model.once(({ prompt }) => prompt.includes('background job'), 'It has ended.')
    job.finish()
    await room.next(/^It has ended/)
  })

  await t.test('a task, which a reply reaches and which can be merged', async () => {
    taskEnds.release('Drafted.')
    const { event_id } = await room.next(/^\[draft-notes\] Drafted/)
    await room.say('ask-more', replyingTo(event_id))
    await room.next(/^\[draft-notes\] re ask-more$/)
    await room.command('!diff draft-notes', /^\[draft-notes\] 1 file changed/)
    await room.command('!merge draft-notes', /^\[draft-notes\] Merged into main/)
    assert.equal(git('show', 'main:notes.md'), 'Draft')
  })
})
