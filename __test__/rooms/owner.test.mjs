// An owner invites the agent to rooms, and each gets a conversation of its own.
import assert from 'node:assert/strict'
import { test } from 'node:test'
import { PASSWORD } from '../../harness/bridge.mjs'
import { Conversation, createWorkspace } from '../../harness/conversation.mjs'
import { prepared } from '../../harness/fixture.mjs'
import { inThread } from '../../harness/matrix.mjs'
import { ROOMS } from '../../harness/phone.mjs'
import { conversationsIn, echo, owned, Room } from '../../harness/rooms.mjs'
import { until } from '../../harness/until.mjs'

const logged = async (conversation, type) =>
  (await conversation.history()).findLast((event) => event.type === type)?.data

for (const [kind, encrypted] of ROOMS) {
  test(`${kind}: from one save to many rooms`, async (t) => {
    const bridge = await prepared(t, { encrypted, dsh: {}, conversation: { blank: true } })
    const { dsh, bot, person, proxy, workspace, model } = bridge
    await person.crossSign?.()
    model.handler = echo
    await dsh.status({ state: 'missing-settings' })
    const account = { homeserverUrl: proxy.url, userId: bot.userId, workspaceId: workspace.workspaceId }
    await bridge.change({ ...account, owners: [person.userId] }, { [PASSWORD]: bot.password })
    bridge.deviceId = (await dsh.status({ state: 'bound' })).device.id
    let garden, kitchen, first

    await t.test('what an owner writes after inviting is answered, in a conversation titled by that', async () => {
      const gate = Promise.withResolvers()
      proxy.hook = ({ path }) => path.includes('/join/') && gate.promise
      garden = await Room.invite(bridge, { name: 'Garden' })
      first = await garden.pose()
      gate.resolve()
      const answer = await garden.next(new RegExp(`^re ${first}$`))
      assert.equal(Boolean(answer.wire), encrypted)
      assert.match((await logged(await garden.conversation(), 'session/title')).title, /^ask-\w+$/)
      assert.partialDeepStrictEqual(await garden.status(), { name: 'Garden', private: true, encrypted })
    })

    await t.test('a stranger’s invitation waits until it is joined on the card, which lists the room', async () => {
      const stranger = await bridge.newUser('Eve')
      const room = await Room.invite(bridge, { by: stranger, name: 'Offer' })
      const waiting = async () => (await dsh.readiness()).invitations.find(({ roomId }) => roomId === room.id)
      assert.deepEqual(await until(waiting), { roomId: room.id, name: 'Offer', inviter: stranger.userId })
      await garden.ask()
      assert.ok(!(await bot.request('GET', '/joined_rooms')).joined_rooms.includes(room.id))
      await dsh.rpc('join', { roomId: room.id }, '/dsh-matrix')
      await room.status({ state: 'bound', private: false })
      assert.deepEqual((await dsh.rpc('overview', {}, '/dsh-matrix')).settings.rooms, { [room.id]: {} })
    })

    await t.test('a room has its own workspace, preset and permissions, and no other room’s context', async () => {
      kitchen = await Room.served(bridge, { name: 'Kitchen' })
      const own = await createWorkspace(dsh)
      const entry = { workspaceId: own.workspaceId, preset: 'minimal', permissions: 'read-only', markdown: false }
      await bridge.change({ rooms: { [kitchen.id]: entry } })
      const { request, answer } = await kitchen.ask()
      assert.ok(!request.text.includes(first))
      assert.equal(answer.content.formatted_body, undefined)
      assert.deepEqual(
        (await conversationsIn(bridge, own)).map(({ sessionId }) => sessionId),
        [(await kitchen.status()).sessionId],
      )
      const events = await (await kitchen.conversation()).history()
      const before = events.slice(
        0,
        events.findIndex(({ type }) => type === 'turn/start'),
      )
      assert.equal(before.findLast(({ type }) => type === 'permission/preset').data.preset, 'read-only')
      assert.ok(!request.tools.includes('ask_user_question'))
      assert.ok((await garden.ask()).request.tools.includes('ask_user_question'))
    })

    await t.test('a busy conversation holds up no other, and each one’s tools speak in its own room', async () => {
      const turn = model.hold()
      const slow = await garden.pose()
      await turn.reached()
      await (await kitchen.conversation()).value('matrix_send_message', { body: 'from the kitchen' })
      await kitchen.ask()
      turn.release(`re ${slow}`)
      await garden.next(new RegExp(slow))
      assert.ok((await kitchen.bodies()).includes('from the kitchen'))
      assert.ok(!(await garden.bodies()).includes('from the kitchen'))
      const { tools } = await (await Conversation.create(dsh, await createWorkspace(dsh))).ask()
      assert.ok(!tools.includes('matrix_send_message'))
    })

    await t.test('a thread gets its own conversation, which starts with its root', async () => {
      await bridge.change({ rooms: { '*': { threadConversations: true, respondToAll: false } } })
      const root = await garden.say('the root of the matter')
      const { word, request, answer } = await garden.ask(inThread(root))
      assert.match(request.prompt, new RegExp(`the root of the matter.*${word}`, 's'))
      assert.ok(!request.text.includes(first))
      assert.equal(answer.content['m.relates_to'].event_id, root)
      assert.ok((await garden.ask(inThread(root))).request.text.includes(word))
      assert.ok(!(await garden.ask()).request.text.includes(word))
      await garden.status({ threads: 1 })
    })

    await t.test('a kill leaves the same conversations, and wakes none that is idle', async () => {
      const before = await conversationsIn(bridge, workspace)
      const { sessionId } = await garden.status()
      dsh.plugins = ['live']
      await bridge.restart('SIGKILL')
      await garden.status({ state: 'bound', sessionId })
      assert.deepEqual(await dsh.rpc('ids', {}, '/test-live'), [])
      assert.ok((await garden.ask()).request.text.includes(first))
      assert.equal((await conversationsIn(bridge, workspace)).length, before.length)
    })

    await t.test('an archived conversation is replaced, and the room is told', async () => {
      const old = await garden.conversation()
      await old.archive()
      assert.ok(!(await garden.ask()).request.text.includes(first))
      await garden.next(/was archived, so a new one starts/)
    })

    await t.test('a private room that gains a guest gets a fresh conversation, and says so', async () => {
      const { word } = await garden.ask()
      const old = await garden.conversation()
      await garden.admit('Bo')
      await garden.next(/no longer private/)
      await garden.status({ private: false })
      assert.ok(!(await garden.ask()).request.text.includes(word))
      assert.ok(!(await old.ask()).tools.includes('matrix_send_message'))
    })

    await t.test('the agent leaves when the last owner does, and never for a change of settings', async () => {
      const joined = async () => (await bot.request('GET', '/joined_rooms')).joined_rooms
      await person.inRoom('POST', kitchen.id, '/leave', {})
      await until(async () => !(await joined()).includes(kitchen.id))
      await bridge.change({ owners: ['@someone-else:hs.test'] })
      await until(async () => (await dsh.readiness()).rooms.length === 0)
      await bridge.change({ owners: [person.userId] })
      await garden.ask()
      assert.ok((await joined()).includes(garden.id))
    })
  })

  test(`${kind}: an upgraded room is followed with its conversation and settings`, async (t) => {
    const bridge = await owned(t, { encrypted })
    const { person, bot } = bridge
    const old = await Room.served(bridge, { name: 'Old' })
    await bridge.change({ rooms: { [old.id]: { markdown: false } } })
    const { word } = await old.ask()
    const { sessionId } = await old.status()
    const { replacement_room } = await person.inRoom('POST', old.id, '/upgrade', { new_version: '11' })
    await old.status({ detail: 'room-upgraded', replacementRoomId: replacement_room })
    await person.inRoom('POST', replacement_room, '/invite', { user_id: bot.userId })

    const next = new Room(bridge, replacement_room)
    await next.status({ state: 'bound', sessionId, encrypted })
    await person.learnDevice?.(bot.userId, bridge.deviceId)
    await bridge.dsh.reload()
    const { request, answer } = await next.ask()
    assert.ok(request.text.includes(word))
    assert.equal(answer.content.formatted_body, undefined)
    assert.ok(!(await bridge.dsh.readiness()).rooms.some(({ roomId }) => roomId === old.id))
  })
}
