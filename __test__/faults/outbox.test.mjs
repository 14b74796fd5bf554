// A send that may have left is settled after a restart, and is in the room at most once.
import assert from 'node:assert/strict'
import { readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { test } from 'node:test'
import { valueOf } from '../../harness/conversation.mjs'
import { bound } from '../../harness/fixture.mjs'
import { inJournal } from '../../harness/journal.mjs'
import { User } from '../../harness/matrix.mjs'
import { isSend } from '../../harness/proxy.mjs'
import { until } from '../../harness/until.mjs'

const bodies = (events) => events.map(({ content }) => content.body)

/** Kills DSH while a send's request is on its way, after the server has stored it or before. */
async function killDuringSend(bridge, { stored }) {
  let caught = false
  bridge.proxy.hook = async (exchange) => {
    if (!isSend(exchange)) return
    if (stored) await exchange.forward()
    caught = true
    await until(() => !exchange.open)
  }
  await bridge.conversation.startCall('matrix_send_message', { body: 'in doubt' })
  await until(() => caught)
  await bridge.dsh.stop('SIGKILL')
  bridge.proxy.hook = undefined
}

for (const encrypted of [false, true]) {
  for (const stored of [true, false]) {
    test(`${encrypted ? 'encrypted' : 'plain'}: a send that the server ${stored ? 'had' : 'had not'} stored at SIGKILL ends up there once`, async (t) => {
      const bridge = await bound(t, { encrypted })
      await killDuringSend(bridge, { stored })
      await bridge.dsh.start()
      await bridge.dsh.status({ state: 'bound' })
      assert.deepEqual(bodies(await bridge.settleSends()), ['in doubt'])
    })
  }
}

test('on another device, where the transaction ID no longer counts, the send is found by its own ID', async (t) => {
  const bridge = await bound(t)
  const { bot, dsh } = bridge
  const login = {
    type: 'm.login.password',
    identifier: { type: 'm.id.user', user: bot.userId },
    password: bot.password,
  }
  const { access_token } = await new User(bot.url).request('POST', '/login', login)
  await killDuringSend(bridge, { stored: true })
  const credentials = join(dsh.home, '.credentials.yaml')
  writeFileSync(credentials, readFileSync(credentials, 'utf8').replace(bot.token, access_token))
  await dsh.start()
  assert.notEqual((await dsh.status({ state: 'bound' })).device.id, bot.deviceId)
  assert.deepEqual(bodies(await bridge.settleSends()), ['in doubt'])
})

test('past its deadline a send ends as unknown, is reported, and holds up nothing', async (t) => {
  const bridge = await bound(t)
  const { dsh, conversation } = bridge
  await killDuringSend(bridge, { stored: false })
  inJournal(dsh, "UPDATE outbox SET send = json_set(send, '$.created', ?)", BigInt(Date.now() - 3_600_000))
  await dsh.start()
  await until(async () => (await dsh.status({ state: 'bound' })).counters.sendsUnknown === 1)
  assert.deepEqual(await bridge.settleSends(), [])
  assert.match((await conversation.ask()).text, /\[dsh-matrix notice\] .* never confirmed/)
})

test('a send that is cancelled while it waits in line is never made', async (t) => {
  const bridge = await bound(t)
  const { proxy, conversation } = bridge
  proxy.hook = (exchange) => isSend(exchange) && exchange.drop()
  const calls = async () => (await conversation.history()).filter(({ type }) => type === 'tool/call').length
  for (const [index, body] of ['pending', 'cancelled'].entries()) {
    await conversation.startCall('matrix_send_message', { body })
    await until(async () => (await calls()) > index && proxy.requests.some(isSend))
    await conversation.cancel()
    await conversation.idle()
  }
  proxy.hook = undefined
  assert.deepEqual(bodies(await bridge.settleSends()), ['pending'])
  assert.ok(!proxy.requests.some(({ body }) => body.includes('cancelled')))
})

test('a send that a reload interrupts is reported as pending, not as an error, and ends up there once', async (t) => {
  const bridge = await bound(t)
  const { dsh, proxy } = bridge
  proxy.hook = (exchange) => isSend(exchange) && exchange.drop()
  const call = await bridge.conversation.startCall('matrix_send_message', { body: 'in doubt' })
  await until(() => proxy.requests.some(isSend))
  await dsh.reload()
  assert.deepEqual(valueOf(await call.result()), { sent: false, pending: true })
  proxy.hook = undefined
  await dsh.status({ state: 'bound' })
  assert.deepEqual(bodies(await bridge.settleSends()), ['in doubt'])
})
