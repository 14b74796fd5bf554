// Restarts and outages.
import assert from 'node:assert/strict'
import { test } from 'node:test'
import { bound, prepared } from '../../harness/fixture.mjs'
import { until } from '../../harness/until.mjs'

const texts = (records) => records.map(({ text }) => text)

test('a restart keeps waiting context, catches up, repeats nothing, and can read history', async (t) => {
  const bridge = await bound(t)
  const { dsh, conversation } = bridge
  await bridge.delivered(await bridge.mention('handled'))
  await bridge.send('matrix_send_message', { body: 'answered' })
  await bridge.say('waiting')
  assert.equal((await dsh.stop()).code, 0)
  const missed = await bridge.mention('missed')
  await dsh.start()

  assert.deepEqual(texts((await bridge.delivered(missed)).records), ['waiting', 'missed'])
  const { messages } = await conversation.value('matrix_read_recent_messages', { last: 10 })
  assert.deepEqual(texts(messages), ['handled', 'answered', 'waiting', 'missed'])
  assert.deepEqual(texts(await bridge.settle()), ['handled', 'waiting', 'missed'])
})

test('a message that waited behind a turn survives SIGKILL', async (t) => {
  const bridge = await bound(t)
  const turn = bridge.model.hold()
  await bridge.mention('running')
  await turn.reached()
  await bridge.mention('waiting')
  await until(async () => (await bridge.dsh.readiness()).counters.waiting >= 1)
  await bridge.restart('SIGKILL')
  assert.deepEqual(texts(await bridge.settle()), ['running', 'waiting'])
})

test('the bridge names each outage, recovers, and loses nothing', async (t) => {
  const bridge = await bound(t)
  const { dsh, proxy } = bridge
  const page = { status: 502, headers: { 'content-type': 'text/html' }, body: '<h1>Upstream said 403</h1>' }
  const outages = [
    ['a gateway page', (exchange) => exchange.respond(page), { detail: 'server-error' }],
    ['a reset', (exchange) => exchange.drop(), { detail: 'server-unreachable' }],
    ['half a body', (exchange) => exchange.respond({ body: { next_batch: 'x'.repeat(99) } }, { cut: true }), {}],
  ]
  for (const [name, hook, status] of outages) {
    proxy.hook = hook
    proxy.dropOpen()
    await dsh.status({ state: 'connecting', ...status })
    const missed = await bridge.mention(name)
    proxy.hook = undefined
    await bridge.delivered(missed)
    await dsh.status({ state: 'bound', detail: undefined })
  }
  assert.deepEqual(
    texts(await bridge.settle()),
    outages.map(([name]) => name),
  )
})

test('a server that is down at the start is tried until it is up', async (t) => {
  const bridge = await prepared(t)
  await bridge.proxy.close()
  await bridge.connect({}, { state: 'connecting', detail: 'server-unreachable' })
  await bridge.proxy.reopen()
  await bridge.dsh.status({ state: 'bound' })
  await bridge.delivered(await bridge.mention('there you are'))
})

test('a revoked token, a kick and an upgrade each get their own status', async (t) => {
  const revoked = await bound(t)
  await revoked.bot.request('POST', '/logout', {})
  revoked.proxy.dropOpen()
  await revoked.dsh.status({ state: 'failed', detail: 'token-rejected' })

  const kicked = await bound(t)
  await kicked.person.inRoom('POST', kicked.roomId, '/kick', { user_id: kicked.bot.userId })
  await kicked.dsh.status({ state: 'failed', detail: 'removed-from-room' })

  const upgraded = await bound(t)
  const { replacement_room } = await upgraded.person.inRoom('POST', upgraded.roomId, '/upgrade', { new_version: '11' })
  await upgraded.dsh.status({ state: 'failed', detail: 'room-upgraded', replacementRoomId: replacement_room })
})
