// A home that the first release has written, opened by this one.
import assert from 'node:assert/strict'
import { test } from 'node:test'
import { install } from '../../harness/dsh-home.mjs'
import { bound } from '../../harness/fixture.mjs'
import { FIRST_RELEASE, RELEASE } from '../../harness/hosts.mjs'
import { Peer } from '../../harness/peers.mjs'

test('the first boot binds the same conversation, whose log holds every kind of our messages', async (t) => {
  const bridge = await bound(t, { dsh: { release: FIRST_RELEASE, home: await install(FIRST_RELEASE) } })
  const { dsh, conversation } = bridge
  await bridge.delivered(await bridge.mention('before'))
  const [asker, worker] = [await Peer.join(dsh, 'asker'), await Peer.join(dsh, 'worker')]
  const turn = dsh.model.hold(({ prompt }) => prompt.includes('The sender is waiting'))
  await asker.tell(worker, 'a question', { waitSeconds: 1 })
  turn.release()
  await asker.notice(/got no answer/)
  await dsh.stop()
  await bridge.mention('meanwhile')

  dsh.release = RELEASE
  await dsh.start()
  assert.equal((await dsh.status({ state: 'bound' })).sessionId, conversation.sessionId)
  assert.deepEqual(
    (await bridge.settle()).map(({ text }) => text),
    ['before', 'meanwhile'],
  )
  assert.match((await asker.ask()).text, /got no answer/)
  await asker.tell(worker, 'after')
  await worker.received('after')
  assert.deepEqual(await worker.bodies(), ['a question', 'after'])
})
