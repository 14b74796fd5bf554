import assert from 'node:assert/strict'
import { bound } from '../../harness/fixture.mjs'
import { Peer } from '../../harness/peers.mjs'
import { until } from '../../harness/until.mjs'

/** Boots a profile, and gives one conversation a room message, which it answers, and a peer's message. */
export async function passMessages(t, { home }) {
  const bridge = await bound(t, { dsh: { home } })
  await bridge.delivered(await bridge.mention('from the room'))
  assert.equal((await bridge.send('matrix_send_message', { body: 'to the room' })).body, 'to the room')

  const sender = await Peer.join(bridge.dsh, 'sender')
  const listed = async () => (await sender.call('list_agents', { scope: 'peers' })).match(/\S+(?= \[idle\])/)?.[0]
  await sender.tell(await until(listed, 'the bound conversation among the peers'), 'from a peer')
  assert.equal(await bridge.conversation.turnEnd('from a peer'), 'completed')
  return bridge
}
