// Cross-signing, the recovery key and the backup.
import assert from 'node:assert/strict'
import { rmSync } from 'node:fs'
import { join } from 'node:path'
import { test } from 'node:test'
import { decodeRecoveryKey } from 'matrix-js-sdk/lib/crypto-api/index.js'
import { RECOVERY_KEY } from '../../harness/bridge.mjs'
import { Element } from '../../harness/element.mjs'
import { bound, prepared } from '../../harness/fixture.mjs'
import { since } from '../../harness/hosts.mjs'
import { until } from '../../harness/until.mjs'

const encrypted = true
const COMPLETE = { signed: true, backup: true, recovery: undefined }

async function masterKey({ bot }) {
  const { master_keys } = await bot.request('POST', '/keys/query', { device_keys: { [bot.userId]: [] } })
  return Object.values(master_keys?.[bot.userId]?.keys ?? {})[0]
}

const backedUp = ({ bot }, count) => until(async () => (await bot.request('GET', '/room_keys/version')).count >= count)

/** Element's engine, given the recovery key alone, gets the identity's private keys and the backup's. */
async function assertElementRecovers(bridge) {
  const element = await Element.signIn(bridge.bot)
  element.storageKey = decodeRecoveryKey(bridge.recoveryKey())
  const [, description] = await element.client.secretStorage.getKey()
  assert.ok(description.mac && (await element.client.secretStorage.checkKey(element.storageKey, description)))
  await element.crypto.userHasCrossSigningKeys()
  await element.crypto.bootstrapCrossSigning({})
  assert.ok(await element.crypto.isCrossSigningReady())
  await element.crypto.loadSessionBackupPrivateKeyFromSecretStorage()
  return element
}

test('a new account gets an identity and a backup, and a lost store comes back from the recovery key', async (t) => {
  const bridge = await bound(t, { encrypted, dsh: {} })
  const { dsh, person, bot } = bridge
  const first = await bridge.device(COMPLETE)
  const identity = await masterKey(bridge)
  await until(async () => (await person.crypto.getDeviceVerificationStatus(bot.userId, first.id)).signedByOwner)
  await bridge.delivered(await bridge.mention('old question'))
  await bridge.send('matrix_send_message', { body: 'old answer' })
  await backedUp(bridge, 2)
  assert.equal((await (await assertElementRecovers(bridge)).crypto.restoreKeyBackup()).imported, 2)

  await dsh.stop()
  rmSync(join(dsh.home, 'dsh-matrix/devices'), { recursive: true })
  const missed = await bridge.mention('sent to the lost device')
  await dsh.start()
  assert.notEqual((await bridge.device(COMPLETE)).id, first.id)
  await bridge.delivered(missed)
  const { messages } = await bridge.conversation.value('matrix_read_recent_messages', { last: 10 })
  assert.deepEqual(
    messages.map(({ text }) => text),
    ['old question', 'old answer', 'sent to the lost device'],
  )
  assert.equal(await masterKey(bridge), identity)
  assert.ok(
    !`${dsh.output}${JSON.stringify(await dsh.rpc('overview', {}, '/dsh-matrix'))}`.includes(bridge.recoveryKey()),
  )
})

test('an identity made in Element is never reset: without its key the bridge works unsigned and says so', async (t) => {
  const bridge = await prepared(t, { encrypted })
  const recoveryKey = await (await Element.signIn(bridge.bot)).setUpRecovery()
  const identity = await masterKey(bridge)
  const wrong = (await bridge.person.crypto.createRecoveryKeyFromPassphrase()).encodedPrivateKey

  await bridge.connect()
  await bridge.device({ signed: false, recovery: 'key-missing' })
  await bridge.delivered(await bridge.mention('unsigned, and working'))
  assert.equal(bridge.recoveryKey(), undefined)
  await bridge.connect({ recoveryKey: wrong })
  await bridge.device({ signed: false, recovery: 'key-wrong' })
  await bridge.connect({ recoveryKey: ` ${recoveryKey.replaceAll(' ', '')}\r\n` })
  await bridge.device(COMPLETE)
  await backedUp(bridge, 1)
  assert.equal(await masterKey(bridge), identity)
})

test('an identity that has no recovery is reset when a person asks, and no other is', async (t) => {
  const bridge = await prepared(t, { encrypted })
  await (await Element.signIn(bridge.bot)).crossSign()
  const [before, reset] = [await masterKey(bridge), () => bridge.dsh.rpc('resetIdentity', {}, '/dsh-matrix')]
  await bridge.connect()
  await bridge.device({ signed: false, recovery: 'no-secret-storage' })
  await reset()
  await bridge.device(COMPLETE)
  const after = await masterKey(bridge)
  await reset()
  await assertElementRecovers(bridge)
  assert.deepEqual([after === before, await masterKey(bridge)], [false, after])
})

test('set-up that is cut off after each of its writes in turn is finished, under the first key', async (t) => {
  const bridge = await prepared(t, { encrypted })
  const { proxy, dsh } = bridge
  const isWrite = ({ method, path }) =>
    method !== 'GET' && /account_data\/m\.|room_keys\/version|device_signing|signatures/.test(path)
  const done = new Set()
  let hanging = false
  proxy.hook = async (exchange) => {
    const step = exchange.path.replace(/(secret_storage\.key)\..*/, '$1')
    if (!isWrite(exchange) || done.has(step)) return
    done.add(step)
    await exchange.forward()
    hanging = true
    await until(() => !exchange.open)
  }
  await bridge.connect()
  const keys = new Set()
  while ((await until(async () => (hanging ? 'hanging' : (await dsh.readiness()).device?.backup))) === 'hanging') {
    keys.add(bridge.recoveryKey())
    hanging = false
    await (done.size % 4 ? dsh.reload() : dsh.restart('SIGKILL'))
    await dsh.status({ state: 'bound' })
  }
  await bridge.device(COMPLETE)
  assert.equal(done.size, 9)
  assert.deepEqual([...keys], [bridge.recoveryKey()])
  await assertElementRecovers(bridge)
})

const savesAnyway = { skip: since('0.2.1') && 'it does not refuse to save a credential that the environment sets' }

test('if the key cannot be saved no identity is made, and the next start makes it', savesAnyway, async (t) => {
  // DSH refuses to save a credential that the environment sets.
  const bridge = await bound(t, { encrypted, dsh: { env: { [RECOVERY_KEY]: ' ' } } })
  await bridge.device({ signed: false, recovery: 'key-not-saved' })
  await bridge.delivered(await bridge.mention('working all the same'))
  assert.equal(await masterKey(bridge), undefined)
  delete bridge.dsh.env[RECOVERY_KEY]
  await bridge.restart()
  await bridge.device(COMPLETE)
})
