// The bridge is a guest on the account: it keeps the token secret and another client's keys intact.
import assert from 'node:assert/strict'
import { readdirSync, statSync } from 'node:fs'
import { join } from 'node:path'
import { test } from 'node:test'
import { bound, prepared } from '../../harness/fixture.mjs'
import { isSend, isUpload } from '../../harness/proxy.mjs'

const NEEDS_PASSWORD = { state: 'failed', detail: 'encryption-needs-password' }
const writes = ({ requests }) =>
  requests.filter((request) => isSend(request) || isUpload(request) || request.path.endsWith('/keys/upload'))

test("a borrowed token works in a plain room and leaves its device's keys alone", async (t) => {
  const bridge = await prepared(t)
  const keys = await bridge.bot.uploadDeviceKeys()
  await bridge.connect()
  await bridge.delivered(await bridge.mention('hello'))
  await bridge.send('matrix_send_message', { body: 'hello' })
  assert.deepEqual(await bridge.bot.deviceKeys(), keys)
  assert.equal(writes(bridge.proxy).length, 1)
})

for (const when of ['before the start', 'in mid-run']) {
  test(`with a borrowed token, nothing is sent to a room that was encrypted ${when}`, async (t) => {
    const bridge = await prepared(t)
    const keys = await bridge.bot.uploadDeviceKeys()
    if (when === 'in mid-run') await bridge.connect()
    await bridge.person.encrypt(bridge.roomId)
    await (when === 'in mid-run' ? bridge.dsh.status(NEEDS_PASSWORD) : bridge.connect({}, NEEDS_PASSWORD))

    await bridge.conversation.refusal('matrix_send_message', { body: 'in the clear' })
    await bridge.dsh.reload()
    await bridge.dsh.status(NEEDS_PASSWORD)
    assert.deepEqual(writes(bridge.proxy), [])
    assert.deepEqual(await bridge.bot.deviceKeys(), keys)
  })
}

test('the token shows nowhere, even when the server echoes it', async (t) => {
  const bridge = await bound(t)
  const { dsh, proxy, model, conversation, bot } = bridge
  const echo = (status) => (exchange) =>
    exchange.respond({ status, body: { errcode: 'M_FORBIDDEN', error: `server text ${bot.token}` } })
  await bridge.delivered(await bridge.mention('hello'))

  proxy.hook = (exchange) => isSend(exchange) && echo(403)(exchange)
  const refusal = await conversation.refusal('matrix_send_message', { body: 'hello' })
  proxy.hook = echo(500)
  proxy.dropOpen()
  const status = await dsh.status({ state: 'connecting', detail: 'server-error' })
  assert.doesNotMatch(JSON.stringify([refusal, status]), /server text/)

  const places = {
    status,
    output: dsh.output,
    settings: await dsh.rpc('settings.describe'),
    history: await conversation.history(),
    model: model.requests,
    urls: proxy.requests.map(({ url }) => url),
  }
  for (const [name, place] of Object.entries(places)) assert.ok(!JSON.stringify(place).includes(bot.token), name)
})

test('the journal is private to the OS user', { skip: process.platform === 'win32' }, async (t) => {
  const { dsh } = await bound(t)
  const folder = join(dsh.home, 'dsh-matrix')
  assert.notDeepEqual(readdirSync(folder), [])
  assert.equal(statSync(folder).mode & 0o077, 0)
})
