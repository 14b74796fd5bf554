// From an empty home to the first answer, through the plugin's own RPC, on a Synapse with its stock limits.
import assert from 'node:assert/strict'
import { test } from 'node:test'
import { PASSWORD } from '../../harness/bridge.mjs'
import { prepared } from '../../harness/fixture.mjs'
import { Profile } from '../../harness/profile.mjs'
import { startStockSynapse } from '../../harness/synapse.mjs'
import { until } from '../../harness/until.mjs'

test('check, join, recommend, check and a restart take one sign-in, and the first mention is answered', async (t) => {
  const profile = new Profile()
  const [synapse] = await Promise.all([startStockSynapse(), profile.plugin('add', process.env.PARLEY_TARBALL)])
  t.after(() => synapse.stop())
  const bridge = await prepared(t, { synapse, dsh: { home: profile.home }, encrypted: true })
  const { dsh, bot, person, proxy, model } = bridge
  const card = (endpoint, payload) => dsh.rpc(endpoint, payload, '/dsh-matrix')
  const roomId = (bridge.roomId = await person.createRoom([], { preset: 'private_chat', invite: [bot.userId] }))
  await person.encrypt(roomId)
  await bridge.mention('before the agent came')
  await dsh.status({ state: 'missing-settings' })

  const account = { homeserverUrl: proxy.url, userId: bot.userId }
  assert.deepEqual(await card('save', { settings: account, credentials: { [PASSWORD]: bot.password } }), {})
  assert.equal((await card('check')).invitations[0].roomId, roomId)
  assert.deepEqual(await card('join', { roomId }), {})
  const { devices } = await bot.request('GET', '/devices')
  await person.learnDevice(bot.userId, devices.find(({ device_id }) => device_id !== bot.deviceId).device_id)
  await bridge.mention('are you there?')
  model.handler = ({ prompt }) => (prompt.includes('still there?') ? 'Still here.' : 'Here I am.')
  const answer = (text) => until(async () => (await bridge.sent()).find(({ content }) => content.body === text))

  await card('save', { settings: { roomId } })
  // With a workspace the mention goes in at once, so it must come with the settings that have answers posted.
  await card('save', {
    settings: { ...(await card('recommendation')).changes, workspaceId: bridge.workspace.workspaceId },
  })
  assert.partialDeepStrictEqual(await card('check'), { account: 'ok', membership: 'ok', encrypted: true })
  assert.equal((await answer('Here I am.')).wire.type, 'm.room.encrypted')

  await bridge.restart()
  await bridge.mention('are you still there?')
  await answer('Still here.')
  assert.deepEqual(
    (await bridge.records()).map(({ text }) => text),
    ['are you there?', 'are you still there?'],
  )
  assert.equal(proxy.requests.filter(({ path }) => path.endsWith('/login')).length, 1)
  assert.equal((await dsh.readiness()).counters.undecrypted, 0)
})
