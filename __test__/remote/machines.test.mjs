// Crosstalk between machines, through one encrypted room.
import assert from 'node:assert/strict'
import { utimesSync } from 'node:fs'
import { join } from 'node:path'
import { test } from 'node:test'
import { Tab } from '../../harness/browser.mjs'
import { Element } from '../../harness/element.mjs'
import { bound, homeserver, host } from '../../harness/fixture.mjs'
import { whileDown } from '../../harness/journal.mjs'
import { joinMachine, learn, recoveryKeyOf, remoteStatus } from '../../harness/machines.mjs'
import { User } from '../../harness/matrix.mjs'
import { namesIn, Peer, rootOf } from '../../harness/peers.mjs'
import { until } from '../../harness/until.mjs'

const config = { heartbeatIntervalMs: 500, staleAfterMs: 20_000 }

test('two machines on one account', async (t) => {
  const [{ url }, desk, laptop] = await Promise.all([homeserver(), host(t, {}), host(t, {})])
  const account = await User.register(url, 'Agents')
  const roomId = await account.createRoom()
  const remote = (machine) => ({ roomId, machine, users: [account.userId] })
  const [planner, worker] = [await Peer.join(desk, 'planner'), await Peer.join(laptop, 'worker')]
  let [to, back] = []

  await t.test('an unencrypted room is not used, and an unsigned device is told what it lacks', async () => {
    await joinMachine(desk, { url, account, remote: remote('desk'), config })
    await remoteStatus(desk, 'room-not-encrypted')
    assert.deepEqual(await account.timeline(roomId), [])
    await account.encrypt(roomId)
    await remoteStatus(desk)

    await joinMachine(laptop, { url, account, remote: remote('laptop'), config })
    await until(async () => (await remoteStatus(laptop, 'device-unsigned')).device.recovery === 'key-missing')
    await joinMachine(laptop, { url, account, remote: remote('laptop'), config, recoveryKey: recoveryKeyOf(desk) })
    await remoteStatus(laptop)
    ;[to, back] = [await learn(desk, worker, 'laptop'), await learn(laptop, planner, 'desk')]
  })

  await t.test('the card names both machines, and lists the other’s peer', async (t) => {
    const tab = await Tab.onCard(t, desk)
    await tab.expand('Crosstalk')
    await tab.shows('This machine is “desk”. Other machines: laptop.')
    await tab.shows(to)
  })

  await t.test('a round trip and an ask, with nothing in the clear', async () => {
    assert.ok((await planner.call('list_agents', { scope: 'peers' })).includes(`${to} [idle] — ${worker.cwd}`))
    laptop.model.once(({ prompt }) => prompt.endsWith('ping'), {
      calls: [{ name: 'send_message', args: { to: back, message: 'pong' } }],
    })
    await planner.tell(to, 'ping')
    assert.equal((await worker.received('ping')).heading, `[message from session ${back} (${planner.cwd})]`)
    await planner.received('pong')

    worker.answers('how many', { message: 'forty-two' })
    assert.match(
      await planner.tell(to, 'how many', { waitSeconds: 60 }),
      new RegExp(`^delivered: .*session ${to} .*done\n\nforty-two$`, 's'),
    )
    assert.match(await planner.refusal('send_message', { to, message: '鳥'.repeat(11_000) }), /another machine/)
    const everything = JSON.stringify([await account.timeline(roomId), await account.inRoom('GET', roomId, '/state')])
    for (const secret of [planner.name, worker.cwd, 'laptop', 'forty-two'])
      assert.ok(!everything.includes(secret), secret)
  })

  await t.test('mail waits on the homeserver for a killed machine, and on disk while the carrier is down', async () => {
    await worker.idle()
    await laptop.stop('SIGKILL')
    assert.match(await planner.tell(to, 'one'), /^queued/)
    await whileDown(desk, async () => assert.match(await planner.tell(to, 'two'), /^queued: .*waits on disk/))
    await remoteStatus(desk)
    await laptop.start()
    await worker.received('two')
    assert.deepEqual((await worker.bodies()).slice(-2), ['one', 'two'])
  })

  await t.test('the allowlist and the loop guard apply, and the sender hears of it', async () => {
    const configure = async (more) => {
      await laptop.patch({ rows: { crosstalk: { config: { ...config, remote: remote('laptop'), ...more } } } })
      await remoteStatus(laptop)
    }
    await configure({ mode: 'allowlist', allowlist: [planner.name] })
    assert.match(await planner.tell(to, 'local name only', { waitSeconds: 60 }), /^refused: .*allowlist/)

    await configure({ mode: 'allowlist', allowlist: ['*@desk'], maxAgentTurns: 1 })
    const ball = (dsh, peer) =>
      (dsh.model.handler = ({ prompt }) =>
        prompt.endsWith('ball')
          ? { calls: [{ name: 'send_message', args: { to: peer, message: 'ball' } }] }
          : undefined)
    ball(desk, to)
    ball(laptop, back)
    await planner.tell(to, 'ball')
    await until(() => namesIn(rootOf(laptop), 'held', worker.ref).length === 1)
    desk.model.handler = laptop.model.handler = undefined
    assert.equal((await worker.bodies()).filter((body) => body === 'ball').length, 1)
    await worker.ask()
    await until(async () => (await worker.bodies()).filter((body) => body === 'ball').length === 2)
  })

  await t.test('mail for a machine that stays off expires, and the sender learns', async () => {
    const sent = join(rootOf(desk), 'remote/sent')
    await until(() => namesIn(sent).length === 0)
    await laptop.stop()
    await planner.tell(to, 'never read')
    utimesSync(join(sent, await until(() => namesIn(sent)[0])), 0, 0)
    await planner.notice(/expired/)
  })
})

test('beside a bridge, only proven events from listed users count, once each, under their own machine name', async (t) => {
  const bridge = await bound(t, { encrypted: true, dsh: {} })
  const { dsh, bot, person: friend } = bridge
  const [outsider, rival] = [await bridge.newUser('Outsider'), await bridge.newUser('Rival')]
  await outsider.crossSign()
  await rival.crossSign()
  const roomId = await friend.createRoom([bot, outsider, rival])
  await friend.encrypt(roomId)
  const worker = await Peer.join(dsh, 'worker')
  const configure = (room) =>
    dsh.patch({
      rows: {
        crosstalk: { config: { remote: { roomId: room, machine: 'desk', users: [friend.userId, rival.userId] } } },
      },
    })
  await configure(bridge.roomId)
  await remoteStatus(dsh, 'same-room')
  await configure(roomId)
  const { device } = await remoteStatus(dsh)
  for (const user of [outsider, rival]) await user.learnDevice(bot.userId, device.id)

  const event = (text, machine = 'tablet', sentAt = Date.now()) => {
    const message = { id: text, sentAt, from: { name: 'boss', ref: worker.ref, cwd: '/' }, text, parley: 1 }
    const items = [
      { parley: 1, to: { machine: 'desk', ref: worker.ref }, cargo: { mail: { message, name: worker.name } } },
    ]
    return { parley: 1, machine, sentAt, holdMs: 86_400_000, hello: false, peers: [], items }
  }
  const send = (user, ...args) => user.send(roomId, event(...args), 'dsh-parley.crosstalk')
  const doubt = (expected) => until(async () => (await dsh.readiness()).doubted[0]?.doubt === expected, expected)

  await send(friend, 'a-signed-later')
  await doubt('unsigned')
  assert.deepEqual(await worker.mail(), [])
  await friend.crossSign()
  assert.equal((await worker.received('a-signed-later')).heading, '[message from session boss@tablet (/)]')

  await send(outsider, 'b-outsider', 'other')
  await User.prototype.send.call(friend, roomId, event('c-in-the-clear'), 'dsh-parley.crosstalk')
  await send(rival, 'd-stolen-name')
  await send(friend, 'a-signed-later')
  await send(friend, 'e-expired', 'tablet', Date.now() - 25 * 3_600_000)
  await friend.say(roomId, 'Wren, this room is not yours')
  await send(friend, 'f-sentinel')
  await worker.received('f-sentinel')
  assert.deepEqual(await worker.bodies(), ['a-signed-later', 'f-sentinel'])
  assert.deepEqual(await bridge.settle(), [])
  await send(rival, 'g-our-name', 'desk')
  await remoteStatus(dsh, 'machine-name-taken')

  const reset = await Element.signIn(friend)
  await reset.crossSign()
  await reset.learnDevice(bot.userId, device.id)
  await send(reset, 'h-new-identity')
  await doubt('identity-changed')
  assert.equal((await worker.mail()).length, 2)
  await dsh.rpc('acceptIdentity', { userId: friend.userId }, '/dsh-matrix')
  await worker.received('h-new-identity')
})

test('with remote unset and no bridge room, the account is never contacted', async (t) => {
  const bridge = await bound(t, { dsh: {} })
  await bridge.connect({ roomId: '' }, { state: 'missing-settings' })
  const requests = bridge.proxy.requests.length
  await bridge.dsh.restart()
  const [one, two] = [await Peer.join(bridge.dsh, 'one'), await Peer.join(bridge.dsh, 'two')]
  assert.match(await one.tell(two, 'hello'), /^delivered/)
  assert.equal(bridge.proxy.requests.length, requests)
})
