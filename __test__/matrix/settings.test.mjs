// Settings as people paste them, and the status that a wrong one gets.
import assert from 'node:assert/strict'
import { test } from 'node:test'
import { prepared } from '../../harness/fixture.mjs'
import { unique } from '../../harness/matrix.mjs'
import { isSync, startProxy } from '../../harness/proxy.mjs'

test('untidy values work as clean ones do', async (t) => {
  const bridge = await prepared(t)
  const { bot, roomId, proxy, workspace } = bridge
  assert.match(roomId, /^![\w-]{43}$/)
  const cases = {
    'white space': {
      homeserverUrl: ` ${proxy.url}/\n`,
      userId: ` ${bot.userId}\n`,
      roomId: `\t${roomId} `,
      workspaceId: ` ${workspace.workspaceId} `,
      token: ` ${bot.token} `,
    },
    'Bearer before the token': { token: `Bearer ${bot.token}` },
    'no scheme': { homeserverUrl: `127.0.0.1:${proxy.port}` },
    'an API path': { homeserverUrl: `${proxy.url}/_matrix/client` },
    'a link to the room': { roomId: `https://matrix.to/#/${encodeURIComponent(roomId)}?via=hs.test` },
  }
  for (const [name, settings] of Object.entries(cases)) {
    await t.test(name, async () => assert.equal((await bridge.connect(settings)).roomId, roomId))
  }
})

test('a wrong value is named, and DSH keeps running', async (t) => {
  const bridge = await prepared(t)
  const { person } = bridge
  const invalid = (field) => ({ detail: 'invalid-settings', field })
  const cases = {
    'a URL that is not HTTP': [{ homeserverUrl: 'ftp://127.0.0.1' }, invalid('homeserverUrl')],
    'a name for a user ID': [{ userId: 'wren' }, invalid('userId')],
    'a title for a room ID': [{ roomId: 'Team room' }, invalid('roomId')],
    'a name for an allowed sender': [{ allowedSenders: ['ada'] }, invalid('allowedSenders')],
    'an unknown workspace': [{ workspaceId: 'gone' }, { detail: 'workspace-not-found' }],
    'an unknown token': [{ token: 'syt_unknown' }, { detail: 'token-rejected' }],
    "another user's token": [{ token: person.token }, { detail: 'wrong-account' }],
    'a room not joined': [{ roomId: await person.createRoom() }, { detail: 'room-not-joined' }],
    'an unknown alias': [{ roomId: '#nowhere:hs.test' }, { detail: 'room-alias-unknown' }],
  }
  for (const [name, [settings, status]] of Object.entries(cases)) {
    await t.test(name, () => bridge.connect(settings, { state: 'failed', ...status }))
  }
  await bridge.connect()
})

test('a web site is not taken for a homeserver', async (t) => {
  const bridge = await prepared(t)
  bridge.proxy.hook = (exchange) => exchange.respond({ headers: { 'content-type': 'text/html' }, body: '<h1>Hi</h1>' })
  await bridge.connect({}, { state: 'connecting', detail: 'not-a-homeserver' })
})

test('an alias is resolved once, and moving it does not move the bridge', async (t) => {
  const name = unique('team')
  const alias = `#${name}:hs.test`
  const bridge = await prepared(t, { room: { room_alias_name: name } })
  const { person, bot, roomId } = bridge
  assert.equal((await bridge.connect({ roomId: `https://matrix.to/#/${alias}` })).roomId, roomId)
  assert.equal((await bridge.connect({ roomId: alias })).roomId, roomId)

  const directory = `/directory/room/${encodeURIComponent(alias)}`
  await person.request('DELETE', directory)
  await person.request('PUT', directory, { room_id: await person.createRoom([bot]) })
  assert.equal((await bridge.connect({ roomId: alias })).roomId, roomId)
  await bridge.delivered(await bridge.mention('still here'))
})

test('a well-known file leads to the real host, and only that host sees the token', async (t) => {
  const bridge = await prepared(t)
  const site = await startProxy(bridge.synapse.url)
  t.after(() => site.close())
  const wellKnown = { body: { 'm.homeserver': { base_url: bridge.proxy.url } } }
  site.hook = (exchange) =>
    exchange.respond(exchange.path === '/.well-known/matrix/client' ? wellKnown : { status: 404 })

  await bridge.connect({ homeserverUrl: site.url })
  assert.ok(bridge.proxy.requests.some(isSync))
  assert.ok(site.requests.every(({ headers }) => !headers.authorization))
})
