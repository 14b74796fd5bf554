// What another server wrote while it was out of reach arrives late, and sorts among events that were read.
import assert from 'node:assert/strict'
import { after, before, test } from 'node:test'
import { joinAcross, startFederation, untilFederated } from '../../harness/federation.mjs'
import { prepared } from '../../harness/fixture.mjs'
import { whileDown } from '../../harness/journal.mjs'
import { mentioning, replyingTo, User } from '../../harness/matrix.mjs'
import { isSync } from '../../harness/proxy.mjs'
import { until } from '../../harness/until.mjs'

let federation
before(async () => (federation = await startFederation()))
after(() => federation.stop())

/** A room on the agent's server, with some history and a member on the other. */
async function federated(t) {
  federation.heal()
  const bridge = await prepared(t, { synapse: federation.home })
  const { person, bot, roomId } = bridge
  const far = await User.register(federation.remote.url, 'Bo')
  await joinAcross(person, far, roomId)
  for (const text of ['history', 'more history'])
    await untilFederated(person, roomId, await far.say(roomId, text, mentioning(bot)))
  await bridge.connect()
  const written = []
  return Object.assign(bridge, {
    /** The far member writes `late` requests in a split. The agent meanwhile reads `here` events on its own side. */
    async split({ late, here }) {
      federation.split()
      for (let count = 0; count < late; count++) written.push(await far.say(roomId, 'late', mentioning(bot)))
      for (let count = 0; count < here; count++) await person.send(roomId, {}, 'test.filler')
      await bridge.settle()
    },
    async heal() {
      federation.heal()
      await untilFederated(person, roomId, written.at(-1))
    },
    async hasHeardEachOnce() {
      await bridge.dsh.status({ state: 'bound' })
      const heard = (await bridge.settle()).filter(({ text }) => !text.startsWith('sentinel'))
      assert.deepEqual(
        heard.map(({ eventId }) => eventId),
        written,
      )
    },
  })
}

test('a late message is heard once, whether DSH runs, is offline or is stopped when the servers meet', async (t) => {
  const room = await federated(t)
  const { dsh, proxy } = room
  const whileOffline = async (action) => {
    await proxy.close()
    await action()
    await dsh.status({ detail: 'server-unreachable' })
    // A connection that has failed twice starts from a new first sync.
    proxy.hook = (exchange) => isSync(exchange) && exchange.query.has('since') && exchange.drop()
    proxy.requests.length = 0
    await proxy.reopen()
    await until(() => proxy.requests.some((exchange) => isSync(exchange) && !exchange.query.has('since')))
    proxy.hook = undefined
  }
  for (const meanwhile of [(action) => action(), whileOffline, (action) => whileDown(dsh, action)]) {
    await room.split({ late: 1, here: 2 })
    await meanwhile(room.heal)
    await room.hasHeardEachOnce()
  }
  await dsh.reload()
  await room.hasHeardEachOnce()
})

test('late messages are heard in order from pages behind the newest, when one sync cannot hold them', async (t) => {
  const room = await federated(t)
  await room.split({ late: 55, here: 160 })
  const held = Promise.withResolvers()
  room.proxy.hook = (exchange) => isSync(exchange) && held.promise
  room.proxy.dropOpen()
  await room.heal()
  held.resolve()
  await room.hasHeardEachOnce()
})

test('a late message is heard when the room’s reader has fallen behind the syncs', async (t) => {
  const room = await federated(t)
  const { person, proxy, roomId } = room
  await room.split({ late: 1, here: 2 })
  const [asked, held] = [Promise.withResolvers(), Promise.withResolvers()]
  proxy.hook = ({ path }) => path.includes('/event/') && (asked.resolve(), held.promise)
  await room.mention('sentinel with a target to fetch', replyingTo('$unknown'))
  await asked.promise
  await room.heal()
  for (let count = 0; count < 230; count++) await person.send(roomId, {}, 'test.filler')
  held.resolve()
  await room.hasHeardEachOnce()
})

test('late messages are heard when their server sends only the newest, as it does after a restart', async (t) => {
  const room = await federated(t)
  await room.split({ late: 130, here: 140 })
  await federation.remote.restart('SIGTERM')
  await room.heal()
  await room.hasHeardEachOnce()
})

test('in a room of another server, what follows the invitation is heard, and nothing before it', async (t) => {
  federation.heal()
  const bridge = await prepared(t, { synapse: federation.home })
  const { bot, dsh, proxy, model } = bridge
  const owner = await User.register(federation.remote.url, 'Bo')
  await bridge.connect({ roomId: '', owners: [owner.userId] })
  const timesHeard = (words) => model.requests.filter(({ prompt }) => prompt.includes(words)).length

  /** `ask` invites the agent and writes. With `splits`, the servers lose each other as soon as the agent has joined. */
  async function hears(words, ask, { splits } = {}) {
    const isPage = ({ path }) => path.endsWith('/messages')
    let roomId
    await whileDown(dsh, async () => {
      roomId = await ask(words)
      if (splits) proxy.hook = (exchange) => isPage(exchange) && exchange.path.includes(roomId) && federation.split()
    })
    if (splits) {
      const isNotice = ({ body }) => body.includes('could not fetch some earlier messages')
      await until(() => proxy.requests.some((exchange) => exchange.path.includes(roomId) && isNotice(exchange)))
      proxy.hook = undefined
      federation.heal()
    }
    await until(() => timesHeard(words))
    await owner.say(roomId, `after ${words.length}`)
    await until(() => timesHeard(`after ${words.length}`))
    assert.equal(timesHeard(words), 1)
    assert.ok(!model.requests.some(({ text }) => text.includes('before the invitation')))
    return roomId
  }

  async function inviting(words, roomId) {
    await owner.inRoom('POST', roomId, '/invite', { user_id: bot.userId })
    await owner.say(roomId, words)
    return roomId
  }

  async function inNewRoom(words) {
    const roomId = await owner.createRoom([], { preset: 'private_chat' })
    await owner.say(roomId, 'before the invitation')
    return inviting(words, roomId)
  }

  await hears('before the join', inNewRoom)
  const old = await hears('before a split', inNewRoom, { splits: true })
  const { replacement_room } = await owner.inRoom('POST', old, '/upgrade', { new_version: '11' })
  await hears('in the upgraded room', (words) => inviting(words, replacement_room), { splits: true })
})

test('a start asks nothing about a quiet room on one server, and once about a quiet room on two', async (t) => {
  const pagesAtStart = async ({ dsh, proxy }) => {
    await whileDown(dsh, () => (proxy.requests.length = 0))
    await dsh.status({ state: 'bound' })
    return proxy.requests.filter(({ path }) => path.endsWith('/messages')).length
  }
  const local = await prepared(t, { synapse: federation.home })
  await local.connect()
  await local.person.createRoom()
  assert.equal(await pagesAtStart(local), 0)
  const room = await federated(t)
  await room.person.createRoom()
  assert.equal(await pagesAtStart(room), 1)
})
