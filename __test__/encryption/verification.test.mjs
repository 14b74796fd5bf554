// Emoji verification, and clients that trust only signed devices.
import assert from 'node:assert/strict'
import { test } from 'node:test'
import { OnlySignedDevicesIsolationMode } from 'matrix-js-sdk/lib/crypto-api/index.js'
import { Element } from '../../harness/element.mjs'
import { prepared } from '../../harness/fixture.mjs'
import { User } from '../../harness/matrix.mjs'
import { echo, Room } from '../../harness/rooms.mjs'
import { team } from '../../harness/team.mjs'
import { until } from '../../harness/until.mjs'
import { CANCELLED, compare } from '../../harness/verification.mjs'

const onCard = ({ dsh }, stage) =>
  until(
    async () => (await dsh.readiness()).verifications.find((it) => it.stage === stage),
    `a verification at ${stage}`,
  )
const answer = ({ dsh }, { flowId }, matches) => dsh.rpc('verify', { flowId, matches }, '/dsh-matrix')

async function verify(bridge, request) {
  const client = await compare(request)
  const shown = await onCard(bridge, 'compare')
  assert.deepEqual(
    shown.emoji.map(({ symbol }) => symbol),
    client.emoji,
  )
  await client.confirm()
  await bridge.dsh.readiness()
  assert.equal((await onCard(bridge, 'compare')).flowId, shown.flowId)
  await answer(bridge, shown, true)
  await client.done
}

for (const onlySigned of [false, true]) {
  test(`an owner verifies the agent once the card confirms, and a guest is declined${onlySigned ? ', with only signed devices' : ''}`, async (t) => {
    const { bridge, direct, room, guest } = await team(t, { encrypted: true })
    const { person, bot } = bridge
    await bridge.device({ signed: true })
    await until(
      async () => (await person.crypto.getDeviceVerificationStatus(bot.userId, bridge.deviceId)).signedByOwner,
    )
    if (onlySigned) person.crypto.setDeviceIsolationMode(new OnlySignedDevicesIsolationMode())
    await guest.crossSign()
    await until(() => guest.crypto.userHasCrossSigningKeys(bot.userId, true))
    const declined = await guest.crypto.requestVerificationDM(bot.userId, room.id)
    await until(() => declined.phase === CANCELLED)

    const mismatched = await compare(await person.crypto.requestVerificationDM(bot.userId, direct.id))
    await answer(bridge, await onCard(bridge, 'compare'), false)
    await assert.rejects(mismatched.done)
    assert.ok(!(await person.crypto.getUserVerificationStatus(bot.userId)).isVerified())

    await verify(bridge, await person.crypto.requestVerificationDM(bot.userId, direct.id))
    await until(async () => (await person.crypto.getUserVerificationStatus(bot.userId)).isVerified())
    await direct.ask()
  })
}

test('an unsigned device is told why it is deaf, and another session signs it without the recovery key', async (t) => {
  const bridge = await prepared(t, { encrypted: true, conversation: { blank: true } })
  const { person, bot, model } = bridge
  const other = await Element.signIn(bot)
  await other.setUpRecovery()
  await person.crossSign()
  model.handler = echo
  const { device } = await bridge.connect({ roomId: '', owners: [person.userId] })
  await bridge.device({ signed: false, recovery: 'key-missing' })
  const room = new Room(bridge, bridge.roomId)
  await room.status({ state: 'bound' })
  for (const client of [person, other]) client.crypto.setDeviceIsolationMode(new OnlySignedDevicesIsolationMode())
  await room.pose()
  await room.pose()
  await until(async () =>
    (await room.status()).unreadable.some(({ reason, count }) => reason === 'unverified' && count === 2),
  )
  await room.status({ state: 'bound', detail: 'keys-withheld' })
  const notices = async () =>
    (await User.prototype.timeline.call(person, room.id)).filter(({ sender }) => sender === bot.userId)
  await until(async () => (await notices()).length)
  assert.match(
    (await notices()).map(({ content }) => content.body).join('\n'),
    /^The agent could not read .* Verify the agent's session.*$/,
  )

  await other.learnDevice(bot.userId, device.id)
  await verify(bridge, await other.crypto.requestDeviceVerification(bot.userId, device.id))
  await bridge.device({ signed: true, backup: true, recovery: undefined })
  assert.equal(bridge.recoveryKey(), undefined)
  await until(async () => (await person.crypto.getDeviceVerificationStatus(bot.userId, device.id)).signedByOwner)
  await room.ask()
  await room.status({ detail: undefined })

  await other.crossSign()
  await bridge.device({ signed: false })
})
