// Owners without proof, and rights across a restart.
import assert from 'node:assert/strict'
import { test } from 'node:test'
import { watchApprovals } from '../../harness/approvals.mjs'
import { Element } from '../../harness/element.mjs'
import { editing } from '../../harness/matrix.mjs'
import { Peer } from '../../harness/peers.mjs'
import { calling, reporting } from '../../harness/rooms.mjs'
import { team } from '../../harness/team.mjs'
import { until } from '../../harness/until.mjs'

test('an owner’s unverified session is a guest, never with less than ask, and is told the remedy once', async (t) => {
  const { bridge, direct, runs } = await team(t, { encrypted: true, settings: { guests: 'none' } })
  const unverified = await Element.signIn(bridge.person)
  await unverified.learnDevice(bridge.bot.userId, bridge.deviceId)
  const web = await watchApprovals(bridge.dsh)
  t.after(() => web.close())
  const calls = ['one', 'two'].map((mark) => calling('counted', { mark }))
  await direct.request([...calls, reporting], {}, unverified)
  await (await direct.prompt()).answer('yes', unverified)
  await direct.next(/does not count/)
  assert.deepEqual(await runs(), [])
  assert.equal((await bridge.dsh.readiness()).doubted[0].doubt, 'unsigned')
  for (let left = calls.length; left > 0; left--) await (await web.next()).allow()
  await direct.next(/^result: it ran/)
  assert.equal((await direct.bodies()).filter((body) => body.includes('Verify this session')).length, 1)
  assert.match(bridge.model.requests.at(-1).text, /\[matrix untrusted /)

  const turn = bridge.model.hold()
  await direct.pose()
  await turn.reached()
  await runs()
  const waiting = await direct.say('something harmless')
  bridge.model.script('something else', calling('counted', { mark: 'edited' }))
  await direct.say('* something else', editing(waiting, 'something else'), unverified)
  await direct.command('!status', /Messages that wait for it: 1/)
  turn.release('NO_REPLY')
  // The owner has now written from a verified session, so the other one's edit is not read at all.
  const { request } = await direct.ask()
  assert.ok(request.text.includes('something harmless') && !request.text.includes('something else'))
  assert.deepEqual(await runs(), [])
})

test('a guest’s turn does not outlast the plugin, and a worker’s answer keeps its rights over a kill', async (t) => {
  const { bridge, room, guest, runs } = await team(t, { dsh: { plugins: ['counted'] } })
  const { dsh, model } = bridge
  const turn = model.hold()
  await room.pose({}, guest)
  await turn.reached()
  const conversation = await room.conversation()
  const rows = (disabled) => dsh.patch({ rows: { 'dsh-matrix': { disabled }, crosstalk: { disabled } } })
  await rows(true)
  await conversation.idle()
  await rows(false)
  await room.next(/^Stopped before/)

  const worker = await Peer.join(dsh, 'worker')
  await room.request([calling('send_message', { to: worker.name, message: 'report later' }), 'Asked.'], {}, guest)
  await (await room.prompt()).answer('yes')
  await room.next(/^Asked/)
  const [, coordinator] = (await worker.received('report later')).heading.match(/session (\S+)/)
  await bridge.restart('SIGKILL')
  await room.status({ state: 'bound' })
  model.once(({ prompt }) => prompt.includes('my report'), calling('counted', { mark: 'late' }))
  await until(async () => /^(delivered|queued)/.test(await worker.tell(coordinator, 'my report')))
  await (await room.prompt(/the guest.*"late"/s)).answer('no')
  await room.ask()
  assert.deepEqual(await runs(), [])
})
