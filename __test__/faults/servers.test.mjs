// Homeservers that differ from a healthy Synapse.
import assert from 'node:assert/strict'
import { test } from 'node:test'
import { PASSWORD } from '../../harness/bridge.mjs'
import { bound, prepared } from '../../harness/fixture.mjs'
import { isSync, startProxy } from '../../harness/proxy.mjs'
import { startSynapse } from '../../harness/synapse.mjs'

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
