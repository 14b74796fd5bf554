// A send ends as sent, as an error with nothing sent, or as pending. Calls can be cancelled.
import assert from 'node:assert/strict'
import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { test } from 'node:test'
import { bound } from '../../harness/fixture.mjs'
import { isSend, isUpload } from '../../harness/proxy.mjs'
import { until } from '../../harness/until.mjs'

const SEND = 'matrix_send_message'
const bodies = (events) => events.map(({ content }) => content.body)

test('a send is retried under one transaction ID after a rate limit or a lost answer', async (t) => {
  const bridge = await bound(t)
  const faults = [
    (exchange) => exchange.respond({ status: 429, body: { errcode: 'M_LIMIT_EXCEEDED', retry_after_ms: 100 } }),
    (exchange) => exchange.forward().then(() => exchange.drop()),
  ]
  bridge.proxy.hook = (exchange) => isSend(exchange) && faults.shift()?.(exchange)

  assert.ok((await bridge.conversation.value(SEND, { body: 'once' })).sent)
  const paths = bridge.proxy.requests.filter(isSend).map(({ path }) => path)
  assert.deepEqual(paths, [paths[0], paths[0], paths[0]])
  assert.deepEqual(bodies(await bridge.settleSends()), ['once'])
})

test('a send that the server refuses is an error, and is not tried again', async (t) => {
  const bridge = await bound(t)
  const { person, roomId } = bridge
  const levels = await person.inRoom('GET', roomId, '/state/m.room.power_levels/')
  await person.setState(roomId, 'm.room.power_levels', { ...levels, events_default: 50 })
  await bridge.conversation.refusal(SEND, { body: 'muted' })
  await person.setState(roomId, 'm.room.power_levels', levels)
  assert.deepEqual(await bridge.settleSends(), [])
})

test('while the connection is down every tool says so, and nothing is queued', async (t) => {
  const bridge = await bound(t)
  const { dsh, proxy, conversation } = bridge
  writeFileSync(join(bridge.workspace.path, 'note.txt'), 'note')
  await proxy.close()
  await dsh.status({ state: 'connecting' })
  const calls = {
    matrix_list_members: {},
    matrix_read_recent_messages: { last: 1 },
    matrix_send_message: { body: 'too early' },
    matrix_send_file: { path: 'note.txt' },
  }
  for (const [tool, args] of Object.entries(calls)) assert.match(await conversation.refusal(tool, args), /not ready/)

  await proxy.reopen()
  await dsh.status({ state: 'bound' })
  assert.deepEqual(await bridge.settleSends(), [])
})

test('a cancelled call abandons its request and sends nothing', async (t) => {
  const bridge = await bound(t)
  const { proxy, conversation } = bridge
  writeFileSync(join(bridge.workspace.path, 'note.txt'), 'note')
  const replyToEventId = await bridge.person.send(bridge.roomId, {}, 'test.unseen')
  const calls = [
    ['matrix_send_file', { path: 'note.txt' }, isUpload],
    [SEND, { body: 'cancelled', replyToEventId }, ({ path }) => path.includes(replyToEventId)],
    ['matrix_read_recent_messages', { last: 5 }, ({ path }) => path.endsWith('/messages')],
  ]
  for (const [tool, args, stalls] of calls) {
    let stalled
    proxy.hook = (exchange) => stalls(exchange) && new Promise(() => (stalled = exchange))
    await conversation.startCall(tool, args)
    await until(() => stalled, `the request of ${tool}`)
    await conversation.cancel()
    await until(() => !stalled.open, `${tool} to hang up`, 5_000)
    await conversation.idle()
  }
  proxy.hook = undefined
  assert.deepEqual(await bridge.settleSends(), [])
})
