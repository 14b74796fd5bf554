// A room's work on another machine.
import assert from 'node:assert/strict'
import { test } from 'node:test'
import { host } from '../../harness/fixture.mjs'
import { joinMachine, learn, recoveryKeyOf, remoteStatus } from '../../harness/machines.mjs'
import { Peer } from '../../harness/peers.mjs'
import { calling } from '../../harness/rooms.mjs'
import { team } from '../../harness/team.mjs'

test('a guest’s rights cross machines, the room is told where the worker waits, and an owner stops it', async (t) => {
  const [{ bridge, room, guest }, laptop] = await Promise.all([
    team(t, { encrypted: true, dsh: {} }),
    host(t, { plugins: ['counted'] }),
  ])
  const { bot, dsh } = bridge
  const roomId = await bot.createRoom()
  await bot.encrypt(roomId)
  const [config, remote] = [
    { heartbeatIntervalMs: 500, staleAfterMs: 20_000 },
    (machine) => ({ roomId, machine, users: [bot.userId] }),
  ]
  await bridge.device({ signed: true })
  await dsh.patch({ rows: { crosstalk: { config: { ...config, remote: remote('desk') } } } })
  await remoteStatus(dsh)
  const worker = await Peer.join(laptop, 'worker')
  await joinMachine(laptop, {
    url: bot.url,
    account: bot,
    remote: remote('laptop'),
    config,
    recoveryKey: recoveryKeyOf(dsh),
  })
  const to = await learn(dsh, worker, 'laptop')

  laptop.model.once(({ prompt }) => prompt.includes('for a guest'), calling('counted', { mark: 'far' }))
  await room.request([calling('send_message', { to, message: 'for a guest' }), 'NO_REPLY'], {}, guest)
  await (await room.prompt()).answer('yes')
  await room.next(new RegExp(`^The worker ${to} waits for an approval or an answer in DSH on laptop\\.$`))
  await room.command(`!stop ${to}`, /^Asked .* to stop/)
  assert.equal(await worker.turnEnd('for a guest'), 'aborted')
  assert.deepEqual(await laptop.rpc('runs', {}, '/test-counted'), [])
})
