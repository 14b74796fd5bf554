// Passwords, tokens that expire, and which device we are.
import assert from 'node:assert/strict'
import { readdirSync } from 'node:fs'
import { join } from 'node:path'
import { test } from 'node:test'
import { bound, prepared } from '../../harness/fixture.mjs'
import { User } from '../../harness/matrix.mjs'
import { isSync } from '../../harness/proxy.mjs'
import { until } from '../../harness/until.mjs'

const calls = ({ proxy }, endpoint) => proxy.requests.filter(({ path }) => path.endsWith(endpoint))
const tokenInUse = ({ proxy }) => proxy.requests.findLast(isSync).headers.authorization.slice('Bearer '.length)
const devices = async ({ bot }) =>
  (await bot.request('GET', '/devices')).devices.filter(({ device_id }) => device_id !== bot.deviceId)

test('a password wins over a token, signs in once as a named device, and keeps it', async (t) => {
  const bridge = await prepared(t)
  const { device } = await bridge.connect({ password: ` ${bridge.bot.password}\n` })
  await bridge.restart('SIGKILL')
  await bridge.delivered(await bridge.mention('hello'))
  assert.deepEqual(
    (await devices(bridge)).map((found) => [found.device_id, found.display_name]),
    [[device.id, 'dsh-parley']],
  )
  assert.deepEqual([calls(bridge, '/login').length, calls(bridge, '/keys/upload').length], [1, 0])

  assert.equal((await bridge.dsh.rpc('check', {}, '/dsh-matrix')).membership, 'ok')
  assert.equal((await devices(bridge)).length, 1)
  const overview = await bridge.dsh.rpc('overview', {}, '/dsh-matrix')
  assert.ok(!`${JSON.stringify([overview, bridge.model.requests])}${bridge.dsh.output}`.includes(bridge.bot.password))
})

test('a wrong password is tried once', async (t) => {
  const bridge = await prepared(t)
  await bridge.connect({ password: 'not the password' }, { state: 'failed', detail: 'wrong-password' })
  // Turns take longer than the first pause of a retry would.
  for (let turn = 0; turn < 5; turn++) await bridge.conversation.refusal('matrix_send_message', { body: 'hi' })
  assert.equal(calls(bridge, '/login').length, 1)
})

test('an expired token is refreshed, and a revoked one is replaced by password, with the same device and keys', async (t) => {
  const bridge = await bound(t, { encrypted: true })
  const { proxy, bot } = bridge
  const { id, fingerprint } = await bridge.device({ signed: true })
  const expired = tokenInUse(bridge)
  proxy.hook = (exchange) => {
    if (exchange.headers.authorization !== `Bearer ${expired}`) return
    exchange.respond({ status: 401, body: { errcode: 'M_UNKNOWN_TOKEN', soft_logout: true } })
  }
  await bridge.send('matrix_send_message', { body: 'refreshed' })
  await bridge.restart('SIGKILL')
  assert.deepEqual([calls(bridge, '/refresh').length, calls(bridge, '/login').length], [1, 1])

  // Signing out also removes the device and its keys from the server.
  await Object.assign(new User(bot.url), { token: tokenInUse(bridge) }).request('POST', '/logout', {})
  proxy.dropOpen()
  const published = async () =>
    (await bot.request('POST', '/keys/query', { device_keys: { [bot.userId]: [] } })).device_keys[bot.userId]?.[id]
  const signed = await until(
    async () => Object.keys((await published())?.signatures[bot.userId] ?? {}).length === 2 && published(),
  )
  assert.equal(signed.keys[`ed25519:${id}`], fingerprint)
  await bridge.person.learnDevice(bot.userId, id)
  await bridge.delivered(await bridge.mention('still there?'))
  assert.equal((await bridge.send('matrix_send_message', { body: 'yes' })).body, 'yes')
})

test('with a token alone, a revocation stops all requests and asks for a sign-in', async (t) => {
  const bridge = await bound(t)
  await bridge.bot.request('POST', '/logout', {})
  bridge.proxy.dropOpen()
  await bridge.dsh.status({ state: 'failed', detail: 'token-rejected' })
  const requests = bridge.proxy.requests.length
  for (let turn = 0; turn < 5; turn++)
    assert.match(await bridge.conversation.refusal('matrix_send_message', { body: 'hi' }), /sign in/)
  assert.equal(bridge.proxy.requests.length, requests)
})

test('a new token for the same device keeps its keys; a new device gets a new store beside the old', async (t) => {
  const bridge = await bound(t, { encrypted: true, settings: { password: null }, dsh: {} })
  const { bot } = bridge
  const first = await bridge.device({ signed: true })
  const tokenFor = async (device_id) => {
    const login = {
      type: 'm.login.password',
      identifier: { type: 'm.id.user', user: bot.userId },
      password: bot.password,
      device_id,
    }
    return {
      token: (await bot.request('POST', '/login', login)).access_token,
      password: null,
      recoveryKey: bridge.recoveryKey(),
    }
  }
  assert.equal((await bridge.connect(await tokenFor(first.id))).device.fingerprint, first.fingerprint)
  assert.notEqual((await bridge.connect(await tokenFor('SECOND'))).device.fingerprint, first.fingerprint)
  assert.equal(readdirSync(join(bridge.dsh.home, 'dsh-matrix/devices')).length, 2)
})
