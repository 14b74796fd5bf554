// Signing in through the browser, against a mock of an OAuth server, and signing out.
import assert from 'node:assert/strict'
import { existsSync } from 'node:fs'
import { test } from 'node:test'
import { PASSWORD, TOKEN } from '../../harness/bridge.mjs'
import { prepared } from '../../harness/fixture.mjs'
import { inJournal, journalPath } from '../../harness/journal.mjs'
import { startOAuth } from '../../harness/oauth.mjs'
import { until } from '../../harness/until.mjs'

const card = ({ dsh }, endpoint) => dsh.rpc(endpoint, {}, '/dsh-matrix')
const begin = async (bridge) => (await card(bridge, 'signInWithBrowser'), (await bridge.dsh.readiness()).browserSignIn)
const devices = async (user) =>
  (await user.request('GET', '/devices')).devices.filter(({ device_id }) => device_id !== user.deviceId)
const stored = ({ dsh }) =>
  inJournal(dsh, "SELECT login FROM account UNION SELECT value FROM meta WHERE key = 'signing_out'")
const signedOut = (bridge) => until(async () => !(await devices(bridge.bot)).length && !stored(bridge).length)

/** Kills DSH after the server has acted on a refresh, and before DSH has the new tokens. */
async function killInRefresh({ dsh }, oauth) {
  const killed = Promise.withResolvers()
  oauth.onRefresh = () => dsh.stop('SIGKILL').then(killed.resolve)
  oauth.expire()
  await killed.promise
  oauth.onRefresh = undefined
  await dsh.start()
}

test('a sign-in through the browser', async (t) => {
  const bridge = await prepared(t, { encrypted: true, dsh: {} })
  const { dsh, bot, person, proxy } = bridge
  await bridge.connect({ token: null, password: null }, { state: 'missing-credential' })
  assert.equal((await card(bridge, 'signInWithBrowser')).detail, 'browser-unsupported')
  const oauth = startOAuth(proxy)
  const failure = (detail) => until(async () => (await dsh.readiness()).browserSignIn?.detail === detail)
  let device

  await t.test('a refusal, a late code and the wrong account are each named, and leave no device', async () => {
    for (const [error, detail] of [
      ['access_denied', 'browser-denied'],
      ['expired_token', 'browser-expired'],
    ]) {
      oauth.end((await begin(bridge)).code, error)
      await failure(detail)
    }
    await oauth.approve((await begin(bridge)).code, person)
    await failure('wrong-account')
    assert.deepEqual([await devices(person), existsSync(journalPath(dsh))], [[], false])
  })

  await t.test('it gives a signed device that reads an encrypted room, and no token shows', async () => {
    const { address, code } = await begin(bridge)
    assert.equal(address, `${proxy.url}/link`)
    await oauth.approve(code, bot)
    await dsh.status({ state: 'bound', byBrowser: true, browserSignIn: undefined })
    device = await bridge.device({ signed: true })
    await person.learnDevice(bot.userId, device.id)
    await bridge.delivered(await bridge.mention('hello'))
    const shown = dsh.output + JSON.stringify(await card(bridge, 'overview'))
    assert.deepEqual(
      oauth.secrets.filter((secret) => shown.includes(secret)),
      [],
    )
  })

  await t.test('a refresh outlasts a kill at its worst moment', async () => {
    await killInRefresh(bridge, oauth)
    await bridge.delivered(await bridge.mention('after the kill'))
    oauth.expire()
    await bridge.delivered(await bridge.mention('after the next refresh'))
    await bridge.device({ id: device.id })
  })

  await t.test('signing out ends the device and removes its tokens', async () => {
    await card(bridge, 'signOut')
    await dsh.status({ state: 'missing-credential' })
    await signedOut(bridge)
  })

  await t.test('where a refresh token is spent at once, that kill asks for a new sign-in', async () => {
    const strict = startOAuth(proxy, { strict: true })
    const signIn = async () =>
      strict.approve((await begin(bridge)).code, bot).then(() => dsh.status({ state: 'bound' }))
    await signIn()
    await killInRefresh(bridge, strict)
    await dsh.status({ state: 'failed', detail: 'sign-in-ended' })
    await signIn()
  })

  await t.test('a token that is saved on the card takes its place', async () => {
    const edit = { roomId: '*', settings: {}, seen: {}, credentials: { [TOKEN]: bot.token } }
    assert.deepEqual(await dsh.rpc('saveRoom', edit, '/dsh-matrix'), {})
    await dsh.status({ state: 'bound', byBrowser: false })
    await bridge.device({ id: bot.deviceId })
    await until(() => !stored(bridge).length)
  })
})

test('clearing the password signs out, also while the homeserver is away, and no other password then works', async (t) => {
  const bridge = await prepared(t, { dsh: {} })
  await bridge.connect({ token: null, password: bridge.bot.password })
  await bridge.proxy.close()
  await bridge.change({}, { [PASSWORD]: null })
  await bridge.dsh.restart('SIGKILL')
  await bridge.proxy.reopen()
  await signedOut(bridge)
  await bridge.change({}, { [PASSWORD]: 'any other' })
  await bridge.dsh.status({ detail: 'wrong-password' })
})
