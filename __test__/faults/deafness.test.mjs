// No event, and no request that fails for ever, keeps a room from hearing what comes after it.
import assert from 'node:assert/strict'
import { globSync } from 'node:fs'
import { join } from 'node:path'
import { DatabaseSync } from 'node:sqlite'
import { test } from 'node:test'
import { bound } from '../../harness/fixture.mjs'
import { whileDown } from '../../harness/journal.mjs'
import { until } from '../../harness/until.mjs'

const isPage = ({ path }) => path.endsWith('/messages')
const heard = async (bridge) =>
  (await bridge.settle()).map(({ text }) => text).filter((text) => !text.startsWith('sentinel'))
const miss = (bridge, texts) =>
  whileDown(bridge.dsh, async () => {
    for (const text of texts) await bridge.mention(text)
  })
const untilHeard = (bridge, text) =>
  until(async () => (await bridge.records()).some((record) => record.text === text), `"${text}" to be heard`)

test('an event for which every page fails holds up no other, and is heard once the server gives it', async (t) => {
  const bridge = await bound(t)
  bridge.proxy.hook = async (exchange) => {
    if (!isPage(exchange)) return
    const reply = await exchange.forward()
    exchange.respond(reply.body.includes('"bad"') ? { status: 500 } : reply)
  }
  await miss(bridge, ['one', 'two', 'bad', 'three', 'four'])
  await untilHeard(bridge, 'four')
  assert.deepEqual(await heard(bridge), ['one', 'two', 'three', 'four'])
  bridge.proxy.hook = undefined
  await untilHeard(bridge, 'bad')
  assert.deepEqual(await heard(bridge), ['one', 'two', 'three', 'four', 'bad'])
})

test('a gap that the server refuses is named in the room, and asked for again after a restart', async (t) => {
  const bridge = await bound(t)
  await bridge.change({ owners: [bridge.person.userId] })
  bridge.proxy.hook = (exchange) =>
    isPage(exchange) && exchange.respond({ status: 403, body: { errcode: 'M_FORBIDDEN' } })
  await miss(bridge, ['one', 'two', 'newest'])
  await untilHeard(bridge, 'newest')
  await until(async () => (await bridge.sent()).some(({ content }) => /could not fetch some/.test(content.body)))
  await whileDown(bridge.dsh, () => (bridge.proxy.hook = undefined))
  await untilHeard(bridge, 'two')
  assert.deepEqual(await heard(bridge), ['newest', 'one', 'two'])
})

test('a page that is too large is fetched in parts', async (t) => {
  const bridge = await bound(t)
  const padding = 'x'.repeat(2 << 20)
  bridge.proxy.hook = (exchange) =>
    isPage(exchange) && exchange.rewrite(({ chunk }) => chunk.length > 16 && chunk.map((it) => (it.padding = padding)))
  const texts = Array.from({ length: 17 }, (_, at) => `missed ${at}`)
  await miss(bridge, texts)
  assert.deepEqual(await heard(bridge), texts)
})

test('a room key that the store cannot read, or a key query that always fails, holds up no other message', async (t) => {
  const bridge = await bound(t, { encrypted: true })
  const { dsh, person, proxy, roomId } = bridge
  await bridge.settle()
  await whileDown(dsh, async () => {
    for (const file of globSync(join(dsh.home, 'dsh-matrix/devices/*/matrix-sdk-crypto.sqlite3'))) {
      const store = new DatabaseSync(file)
      store.exec("UPDATE inbound_group_session SET data = x'00'")
      store.close()
    }
    await bridge.mention('under the damaged key')
    await person.crypto.forceDiscardSession(roomId)
  })
  assert.deepEqual(await heard(bridge), [])
  assert.equal((await dsh.readiness()).counters.undecrypted, 1)

  proxy.hook = (exchange) => exchange.path.endsWith('/keys/query') && exchange.respond({ status: 500 })
  await bridge.addMember('Bo')
  await bridge.mention('after Bo')
  assert.deepEqual(await heard(bridge), ['after Bo'])
})
