// The agent tells nobody more than they could read themselves. What the model is given is what it could repeat.
import assert from 'node:assert/strict'
import { existsSync } from 'node:fs'
import { join } from 'node:path'
import { test } from 'node:test'
import { Conversation, valueOf } from '../../harness/conversation.mjs'
import { ENCRYPTED, inThread, replyingTo, unique } from '../../harness/matrix.mjs'
import { calling, owned, Room } from '../../harness/rooms.mjs'

const withHistory = (history_visibility, encrypted) => ({
  initial_state: [
    { type: 'm.room.history_visibility', content: { history_visibility } },
    ...(encrypted ? ENCRYPTED.initial_state : []),
  ],
})

/** What the model gets from a tool in a turn that `by` asks for. */
async function resultOf(room, by, name, args) {
  let result
  const done = unique('done')
  await room.request([calling(name, args), ({ results }) => ((result = results.at(-1).text), done)], {}, by)
  await room.next(new RegExp(done))
  return result
}

const texts = (result) => valueOf(result).messages.map(({ text }) => text)

for (const [history, encrypted] of [
  ['joined', false],
  ['shared', true],
]) {
  test(`history ${history}${encrypted ? ', encrypted' : ''}: a guest’s turn is given nothing from before they came`, async (t) => {
    const bridge = await owned(t, { encrypted, settings: { guests: 'full' } })
    const room = await Room.served(bridge, withHistory(history, encrypted))
    const secret = await room.say('the secret')
    const file = await bridge.person.send(room.id, {
      msgtype: 'm.file',
      body: 'secret.txt',
      ...(await bridge.person.upload(Buffer.from('secret'))),
    })
    await room.ask()
    const guest = await room.admit('Bo')
    await room.next(/no longer private/)
    const open = await room.say('for everyone')
    // A change of name is a membership event too, and must hide nothing.
    await guest.rename(room.id, 'Bob')
    const read = (by, args) => resultOf(room, by, 'matrix_read_recent_messages', args)

    await t.test('by the history tool or an attachment', async () => {
      const shown = texts(await read(guest, { last: 50 }))
      assert.deepEqual(
        [shown.includes('for everyone'), shown.some((text) => /secret|\bask-/.test(text))],
        [true, false],
      )
      assert.deepEqual(texts(await read(guest, { eventId: open })), ['for everyone'])
      assert.match(await read(guest, { eventId: secret }), /^Error/)
      assert.match(await resultOf(room, guest, 'matrix_get_attachment', { eventId: file }), /^Error/)
    })

    await t.test('by a quote, be it theirs or in the background, or by a thread’s root', async () => {
      assert.match((await room.ask(replyingTo(open), guest)).request.prompt, /in reply to .*for everyone/)
      await room.say('as I said', replyingTo(secret))
      assert.doesNotMatch((await room.ask(replyingTo(secret), guest)).request.text, /the secret/)
      await bridge.change({ rooms: { [room.id]: { threadConversations: true } } })
      assert.doesNotMatch((await room.ask(inThread(secret), guest)).request.text, /the secret/)
    })

    await t.test('while an owner’s turn is', async () => {
      assert.ok(texts(await read(undefined, { last: 50 })).includes('the secret'))
      if (!encrypted) assert.doesNotMatch((await room.ask({}, guest)).request.text, /the secret/)
    })
  })
}

test('a team’s conversation and a guest who comes later', async (t) => {
  const bridge = await owned(t)

  await t.test('with shared history it goes on, and they may read all', async () => {
    const room = await Room.served(bridge)
    const { word } = await room.ask({}, await room.admit('Bo'))
    const late = await room.admit('Cy')
    assert.ok((await room.ask({}, late)).request.text.includes(word))
    assert.ok(texts(await resultOf(room, late, 'matrix_read_recent_messages', { last: 50 })).includes(word))
  })

  const room = await Room.served(bridge, withHistory('invited'))
  await room.ask()
  const early = await room.admit('Bo')
  await room.next(/no longer private/)

  await t.test('one that served a private room cannot be shared', async () => {
    await room.ask({}, early)
    await room.command('!resume share', /is a private one/)
  })

  await t.test('otherwise their first request starts a fresh one, until an owner shares the old', async () => {
    const { word } = await room.ask({}, early)
    await room.say('early background')
    const late = await room.admit('Cy')
    await room.say('late background')
    const { text } = (await room.ask({}, late)).request
    await room.next(/a fresh one starts here.*!resume share/)
    assert.deepEqual(
      [text.includes(word), /early background/.test(text), /late background/.test(text)],
      [false, false, true],
    )
    const fresh = await room.ask({}, late)
    assert.ok((await room.ask({}, early)).request.text.includes(fresh.word))

    await room.say('!resume share', {}, late)
    await room.next(/^Only an owner/)
    await room.command('!resume share', /^Back in the earlier conversation/)
    assert.ok((await room.ask({}, late)).request.text.includes(word))
    assert.deepEqual(
      (await room.rest()).filter((body) => !body.startsWith('re ')),
      [],
    )
    assert.ok(!(await room.ask({}, await room.admit('Di'))).request.text.includes(word))
  })
})

test('a room keeps the conversation that it was lent only while it is the main room', async (t) => {
  const bridge = await owned(t)
  const room = await Room.served(bridge)
  const guest = await room.admit('Bo')
  const desk = await Conversation.create(bridge.dsh, bridge.workspace)
  await desk.ask('a matter for the desk')
  const lend = async () => {
    await room.status({ main: true, sessionId: desk.sessionId })
    await bridge.change({ roomId: '' })
    await room.status({ main: false })
    const { request } = await room.ask({}, guest)
    assert.doesNotMatch(request.text, /a matter for the desk/)
    await room.next(/no longer the main room/)
    assert.ok(!(await desk.ask()).tools.includes('matrix_send_message'))
    return request
  }
  await bridge.change({ roomId: room.id })
  await lend()

  const { word } = await room.ask({}, guest)
  await desk.ask()
  await bridge.change({ roomId: room.id })
  await room.status({ main: true, state: 'bound' })
  await bridge.dsh.rpc('forget', {}, '/dsh-matrix')
  assert.ok((await lend()).text.includes(word))
})

test('a change of permissions holds from the next turn, and is applied once', async (t) => {
  const bridge = await owned(t)
  const { room, workspace, dsh } = bridge
  const writes = async () => {
    const file_path = join(workspace.path, unique('file'))
    await resultOf(room, undefined, 'write', { file_path, content: 'x' })
    return existsSync(file_path)
  }
  assert.equal(await writes(), true)
  await bridge.change({ rooms: { [room.id]: { permissions: 'read-only' } } })
  assert.equal(await writes(), false)
  await dsh.reload()
  assert.equal(await writes(), false)
  const events = await (await room.conversation()).history()
  assert.equal(events.filter(({ type }) => type === 'command/run').length, 1)
  await bridge.change({ rooms: {} })
  assert.equal(await writes(), true)
})

test('the model is told once of a message that is deleted after its turn', async (t) => {
  const bridge = await owned(t)
  const { room, person, dsh } = bridge
  const redact = (id) => person.inRoom('PUT', room.id, `/redact/${encodeURIComponent(id)}/${unique('txn')}`, {})
  const notice = (id) => `have been deleted from the room: ${id}. Do not repeat`
  await bridge.change({ rooms: { [room.id]: { threadConversations: true } } })
  const root = await room.request(['Noted.'])
  await room.next(/^Noted/)
  const threaded = await room.request(['Noted too.'], inThread(root))
  await room.next(/^Noted too/)
  await dsh.reload()

  await redact(threaded)
  assert.ok((await room.ask(inThread(root))).request.prompt.includes(notice(threaded)))
  await redact(root)
  assert.ok((await room.ask()).request.prompt.includes(notice(root)))
  assert.doesNotMatch((await room.ask()).request.prompt, /deleted/)
})
