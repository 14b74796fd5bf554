// Homeservers that differ from a healthy Synapse.
import assert from 'node:assert/strict'
import { test } from 'node:test'
import { PASSWORD } from '../../harness/bridge.mjs'
import { bound, prepared } from '../../harness/fixture.mjs'
import { whileDown } from '../../harness/journal.mjs'
import { pagesLike } from '../../harness/paging.mjs'
import { isSend, isSync, startProxy } from '../../harness/proxy.mjs'
import { startSynapse } from '../../harness/synapse.mjs'
import { until } from '../../harness/until.mjs'

const texts = (records) => records.map(({ text }) => text).filter((text) => !text.startsWith('sentinel'))

test('a bad entry in a sync, or a member whose ID has a NUL, blocks nothing', async (t) => {
  const bridge = await bound(t, { encrypted: true })
  const { proxy, roomId, person } = bridge
  const invitation = {
    type: 'm.room.member',
    state_key: '@a\0:hs.test',
    sender: person.userId,
    event_id: '$nul',
    content: { membership: 'invite' },
  }
  for (const spoil of [
    (body) => (body.to_device ??= null),
    (body) => (body.device_lists = { changed: ['no ID', 7, person.userId] }),
    (body) => (body.rooms = { ...body.rooms, invite: { '!other': null } }),
    (body) => body.rooms?.join?.[roomId]?.timeline.events.unshift(invitation),
  ]) {
    proxy.hook = (exchange) => isSync(exchange) && exchange.rewrite(spoil)
    proxy.dropOpen()
    await bridge.settle()
    assert.equal((await bridge.send('matrix_send_message', { body: 'still here' })).body, 'still here')
  }
})

test('a homeserver that is restored from a backup loses none of what is written before we reconnect', async (t) => {
  const synapse = await startSynapse()
  t.after(() => synapse.stop())
  const bridge = await bound(t, { synapse })
  await bridge.settle()
  const restore = await synapse.backUp()
  for (let count = 0; count < 5; count++) await bridge.delivered(await bridge.mention(`undone ${count}`))
  await bridge.proxy.close()
  await restore()
  for (const text of ['one', 'two', 'three']) await bridge.mention(text)
  await bridge.proxy.reopen()
  assert.deepEqual(texts(await bridge.settle()).slice(5), ['one', 'two', 'three'])
})

for (const server of ['Tuwunel', 'Dendrite']) {
  test(`a server that pages as ${server} does loses and repeats nothing, from the first read on`, async (t) => {
    const bridge = await prepared(t)
    const { proxy, dsh } = bridge
    const expected = []
    const write = async (count) => {
      for (; count > 0; count--) await bridge.mention(expected[expected.push(`missed ${expected.length}`) - 1])
    }
    const hasHeard = async () => {
      await dsh.status({ state: 'bound' })
      assert.deepEqual(texts(await bridge.settle()), expected)
    }
    await bridge.mention('history')
    proxy.hook = (exchange) => isSync(exchange) && exchange.drop()
    await bridge.connect({}, { state: 'connecting', detail: 'server-unreachable' })
    await write(1)
    proxy.hook = pagesLike(server, bridge.bot, { isAtEvent: true })
    await hasHeard()
    for (const [count, isAtEvent] of [
      [1, true],
      [3, false],
      [130, server === 'Tuwunel'],
    ]) {
      proxy.hook = pagesLike(server, bridge.bot, { isAtEvent })
      await whileDown(dsh, () => write(count))
      await hasHeard()
    }
  })
}

test('an unconfirmed send is found where the page after its position leaves it out, as on Dendrite', async (t) => {
  const bridge = await bound(t)
  const { proxy, dsh } = bridge
  let stored
  proxy.hook = async (exchange) => {
    if (!isSend(exchange)) return
    stored = await exchange.forward()
    exchange.drop()
  }
  const call = bridge.conversation.value('matrix_send_message', { body: 'once' }).catch(() => {})
  await until(() => stored)
  await whileDown(dsh, async () => {
    for (let count = 0; count < 105; count++) await bridge.person.send(bridge.roomId, {}, 'test.filler')
    const pages = pagesLike('Dendrite', bridge.bot, { isAtEvent: false })
    // The server has forgotten the transaction.
    proxy.hook = (exchange) => (isSend(exchange) ? void (exchange.url += '-again') : pages(exchange))
  })
  await call
  await dsh.status({ state: 'bound' })
  assert.deepEqual(
    (await bridge.settleSends()).map(({ content }) => content.body),
    ['once'],
  )
})

test('a gap of many pages arrives in order, and is fetched twice only where it is too large to keep', async (t) => {
  const bridge = await bound(t)
  const { proxy, dsh } = bridge
  const PAGE = 5
  const expected = []
  const fetchedAgain = async (padding) => {
    const fetched = []
    proxy.hook = (exchange) => {
      if (!exchange.path.endsWith('/messages')) return
      exchange.url = exchange.url.replace(/limit=\d+/, `limit=${PAGE}`)
      return exchange.rewrite(({ chunk }) => {
        for (const event of chunk) event.padding = padding
        fetched.push(...chunk.map(({ event_id }) => event_id))
      })
    }
    const missed = Array.from({ length: 8 * PAGE + 2 }, (_, at) => `missed ${expected.length + at}`)
    await whileDown(dsh, async () => {
      for (const text of missed) await bridge.mention(text)
    })
    expected.push(...missed)
    await until(async () => texts(await bridge.records()).length >= expected.length)
    assert.deepEqual(texts(await bridge.settle()), expected)
    return fetched.length - new Set(fetched).size
  }
  assert.equal(await fetchedAgain(''), 0)
  assert.ok((await fetchedAgain('x'.repeat(400_000))) > PAGE)
})

test('a domain that redirects to its homeserver works, with or without a well-known file', async (t) => {
  const bridge = await prepared(t)
  const domain = await startProxy(bridge.proxy.url)
  t.after(() => domain.close())
  for (const file of [{ body: { 'm.homeserver': { base_url: bridge.proxy.url } } }, { status: 404 }]) {
    domain.hook = (exchange) =>
      exchange.respond(
        exchange.path.includes('.well-known')
          ? file
          : { status: 301, headers: { location: bridge.proxy.url + exchange.url } },
      )
    await bridge.connect({ homeserverUrl: domain.url })
    await bridge.delivered(await bridge.mention('hello'))
  }
  assert.ok(!domain.requests.some(({ headers }) => headers.authorization))
})

test('a lock is named and polled until it lifts, and a refused sign-in is not called a wrong password', async (t) => {
  const bridge = await bound(t)
  const { proxy, dsh, bot } = bridge
  proxy.hook = (exchange) => exchange.respond({ status: 401, body: { errcode: 'M_USER_LOCKED', soft_logout: true } })
  proxy.dropOpen()
  await dsh.status({ state: 'connecting', detail: 'account-locked' })
  const eventId = await bridge.mention('while it is locked')
  proxy.hook = undefined
  await bridge.delivered(eventId)
  for (const [body, detail] of [
    [{ errcode: 'M_USER_DEACTIVATED' }, 'account-deactivated'],
    [{ errcode: 'M_FORBIDDEN', error: 'You have reached your hard device limit.' }, 'device-limit'],
    [{ errcode: 'M_FORBIDDEN', error: 'Login denied by the policy enforced by this service' }, 'policy-refused'],
  ]) {
    proxy.hook = (exchange) => exchange.path.endsWith('/login') && exchange.respond({ status: 403, body })
    await bridge.change({}, { [PASSWORD]: `${bot.password}-${detail}` })
    await dsh.status({ state: 'failed', detail })
  }
})
