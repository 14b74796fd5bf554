// A program that was written against the first release. Its stand-in for DSH is frozen with the other fixtures.
import assert from 'node:assert/strict'
import { test } from 'node:test'
import { parseEnvelope } from '../../harness/envelope.mjs'
import { homeserver } from '../../harness/fixture.mjs'
import { mentioning, User } from '../../harness/matrix.mjs'
import { scratch } from '../../harness/process.mjs'
import { until } from '../../harness/until.mjs'
import { sendMail, startBridge, startCrosstalk } from '../fixtures/v1/stand-in.mjs'
import { addon } from './addon.mjs'

test('it binds a room, is offered its mentions, and calls the tools', async (t) => {
  const { url } = await homeserver()
  const [bot, person] = [await User.register(url, 'Wren'), await User.register(url, 'Ada')]
  const roomId = await person.createRoom([bot])
  const offers = []
  const account = { home: scratch('home'), url, userId: bot.userId, roomId, token: bot.token }
  const bridge = startBridge(addon, account, (text) => offers.push(parseEnvelope(text)))
  t.after(() => bridge.stop())
  await until(async () => (await bridge.readiness()).state === 'bound')
  assert.partialDeepStrictEqual(await bridge.readiness(), { roomId, sessionId: 'session', workspaceId: 'workspace' })

  for (const body of ['one', 'two']) {
    const eventId = await person.say(roomId, body, mentioning(bot))
    const { records, trigger } = await until(() => offers.shift())
    assert.deepEqual([trigger, records.map(({ text }) => text)], [eventId, [body]])
  }
  const call = { name: 'matrix_send_message', arguments: { body: 'hello' }, callId: 'call' }
  const { eventId } = await bridge.callTool(call, new addon.Cancellation())
  assert.equal((await person.event(roomId, eventId)).content.body, 'hello')
})

test('it registers peers and passes mail between them', async (t) => {
  const offers = []
  const node = startCrosstalk(addon, { home: scratch('home'), peers: 2 }, (text) => offers.push(text))
  t.after(() => node.stop())
  const peer = await until(async () => (await node.peers()).find(({ cwd }) => cwd === '/projects/session-1'))
  assert.equal(await sendMail(addon, node, peer.name, 'ping'), 'delivered')
  assert.match(offers.join(), /^\[message from session session-0-\w+ \(\/projects\/session-0\)\]\n\nping$/)
})
