// The main room among the others, and settings that apply as they are saved.
import assert from 'node:assert/strict'
import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { test } from 'node:test'
import { PASSWORD } from '../../harness/bridge.mjs'
import { Conversation, createWorkspace, valueOf } from '../../harness/conversation.mjs'
import { bound, prepared } from '../../harness/fixture.mjs'
import { isUpload, startProxy } from '../../harness/proxy.mjs'
import { echo, owned, Room } from '../../harness/rooms.mjs'
import { until } from '../../harness/until.mjs'

const texts = (records) => records.map(({ text }) => text)

test('another main room never gets the first one’s conversation or a fork of it, and binds a new one at once', async (t) => {
  const bridge = await bound(t, { settings: { approvers: ['*:hs.test'] } })
  const { dsh, person, bot, workspace, conversation } = bridge
  await bridge.delivered(await bridge.mention('a private matter'))
  await dsh.rpc('session.fork', { sessionId: conversation.sessionId })
  for (let reloads = 0; reloads < 2; reloads++) {
    await dsh.reload()
    assert.equal((await dsh.status({ state: 'bound' })).sessionId, conversation.sessionId)
  }

  bridge.roomId = await person.createRoom([bot])
  await bridge.change({ roomId: bridge.roomId })
  await dsh.status({ state: 'unbound', roomId: bridge.roomId })
  await new Room(bridge, bridge.roomId).command('!status', /no conversation yet/)
  await bridge.mention('for the team')
  assert.ok(!(await conversation.ask()).tools.includes('matrix_send_message'))
  bridge.conversation = await Conversation.create(dsh, workspace)
  await dsh.status({ state: 'bound', sessionId: bridge.conversation.sessionId })
  assert.deepEqual(texts(await bridge.settle()), ['for the team'])
})

test('with an owner, a room that has no conversation or no workspace is told, and a command gives it one', async (t) => {
  const bridge = await prepared(t, { conversation: { blank: true } })
  const { person, workspace, model } = bridge
  model.handler = echo
  await bridge.connect(
    { owners: [person.userId], workspaceId: '', reply: 'final' },
    { state: 'unbound', detail: 'no-workspace' },
  )
  const [main, other] = [new Room(bridge, bridge.roomId), await Room.invite(bridge)]
  await other.status({ detail: 'no-workspace' })
  const [first, second] = [await other.pose(), await main.pose()]
  for (const room of [main, other]) await room.next(/has no workspace.* Your message waits/)
  await other.command(`!use ${workspace.path}`, /^Now working/)
  await other.next(new RegExp(`^re ${first}$`))

  await bridge.change({ workspaceId: workspace.workspaceId })
  await main.next(/has no conversation yet/)
  await main.command('!new', /^Started/)
  await main.next(new RegExp(`^re ${second}$`))
  const { sessionId } = await main.status({ state: 'bound' })
  await Conversation.create(bridge.dsh, workspace)
  await bridge.dsh.reload()
  await main.status({ state: 'bound', sessionId })
})

test('a new homeserver and password are one step, and a turn and a waiting message outlast the new connection', async (t) => {
  const bridge = await owned(t)
  const { room, model, proxy, bot, synapse } = bridge
  const turn = model.hold()
  const running = await room.pose()
  await turn.reached()
  const waiting = await room.pose()
  await until(async () => (await room.status()).counters.waiting === 1)

  const other = await startProxy(synapse.url)
  t.after(() => other.close())
  await bridge.change({ homeserverUrl: other.url }, { [PASSWORD]: bot.password })
  await room.status({ state: 'bound' })
  turn.release(`re ${running}`)
  const { word } = await room.ask()
  assert.ok(!proxy.requests.some(({ body }) => body.includes(bot.password)))
  assert.equal(other.requests.filter(({ path }) => path.endsWith('/login')).length, 1)
  assert.equal((await room.bodies())[0], `re ${running}`)
  const last = model.requests.at(-1).messages.filter(({ role }) => role === 'user')
  assert.deepEqual(
    texts(last)
      .join()
      .match(/ask-\w+/g),
    [running, waiting, word],
  )
})

test('a rejected password is tried again only when it changes or on a check; a bad edit leaves the last good settings', async (t) => {
  const bridge = await prepared(t)
  const { dsh, proxy, bot } = bridge
  const logins = () => proxy.requests.filter(({ path }) => path.endsWith('/login')).length
  await bridge.connect({ token: null, password: 'wrong' }, { detail: 'wrong-password' })
  await bridge.change({ markdown: true })
  await dsh.status({ detail: 'wrong-password' })
  assert.equal(logins(), 1)
  assert.equal((await dsh.rpc('check', {}, '/dsh-matrix')).detail, 'wrong-password')
  await bridge.change({}, { [PASSWORD]: bot.password })
  await dsh.status({ state: 'bound' })
  assert.equal(logins(), 3)

  assert.deepEqual(await dsh.rpc('save', { settings: { rooms: { '*': { guest: 'none' } } } }, '/dsh-matrix'), {
    invalid: 'rooms.*.guest',
    suggestion: 'guests',
  })
  await dsh.rpc('settings.update', { ns: 'dsh-matrix', patch: { allowedSenders: ['ada'] } })
  await dsh.status({ state: 'bound', detail: 'invalid-settings', field: 'allowedSenders' })
  await bridge.delivered(await bridge.mention('still heard'))
  await dsh.reload()
  await dsh.status({ state: 'failed', detail: 'invalid-settings', sessionId: undefined })
})

test('two conversations that use one call ID each send their own file', async (t) => {
  const bridge = await owned(t)
  const { dsh, model, proxy } = bridge
  const rooms = [bridge.room, await Room.served(bridge)]
  const workspaces = [await createWorkspace(dsh), await createWorkspace(dsh)]
  await bridge.change({
    rooms: Object.fromEntries(rooms.map(({ id }, at) => [id, { workspaceId: workspaces[at].workspaceId }])),
  })
  workspaces.forEach(({ path }, at) => writeFileSync(join(path, 'note.txt'), `note ${at}`))
  // Both calls are running before either ends.
  proxy.hook = (exchange) => isUpload(exchange) && until(() => proxy.requests.filter(isUpload).length === 2)
  const call = { calls: [{ id: 'same', name: 'matrix_send_file', args: { path: 'note.txt' } }] }
  const turns = [model.hold(), model.hold()]
  for (const room of rooms) await room.pose()
  for (const turn of turns) await turn.reached()
  for (const turn of turns) turn.release(call)
  for (const [at, room] of rooms.entries()) {
    assert.equal(String(await bridge.person.attachment((await room.next(/^note\.txt$/)).content)), `note ${at}`)
  }
  const results = () => model.requests.flatMap(({ results }) => results)
  await until(() => results().length === 2)
  assert.ok(results().every(({ text }) => valueOf(text).sent))
})
