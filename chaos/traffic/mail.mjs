// One conversation writes to another. What `send_message` reported must match the receiver's log.
import { heartbeats, Peer, rootOf } from '../../harness/peers.mjs'
import { until } from '../../harness/until.mjs'
import { callTools, toolResults, untilPrompted } from '../agent.mjs'

function promiseOf(result) {
  if (!result) return 'at-most-once'
  return /^(delivered|queued|held):/.test(result.text) ? 'once' : 'never'
}

/** Traffic from the peer `sender` to the peer `receiver`, whom the sender knows as `address`. */
export function mail(label, sender, receiver, address = receiver.name) {
  const ids = []
  async function post(fresh) {
    ids.push(...fresh)
    await callTools(
      sender,
      fresh.map((id) => ({ id, name: 'send_message', args: { to: address, message: id } })),
    )
  }
  return {
    send: (count) => post(Array.from({ length: count }, (_, index) => `${label}-${ids.length + index}`)),
    drain: () => untilPrompted(receiver.dsh.model, `${label}-last`, () => post([`${label}-last`])),
    async audit() {
      const results = await toolResults(sender)
      const bodies = (await receiver.bodies()).filter((body) => body.startsWith(`${label}-`))
      return {
        sent: ids.map((id) => ({ id, promise: promiseOf(results.get(id)), note: results.get(id)?.text })),
        arrived: bodies.map((id) => ({ id })),
      }
    },
  }
}

/** To the room's own conversation, so that both rows compete for one queue. */
export const mailWithinHost = {
  name: 'mail within a host',
  share: 5,
  async start({ dsh, bridge }) {
    const { name } = await until(() => heartbeats(rootOf(dsh)).find(({ cwd }) => cwd === bridge.workspace.path))
    return mail('near', await Peer.join(dsh, 'near'), Object.assign(new Peer(), bridge.conversation, { name }))
  },
}

export const mailBetweenHosts = {
  name: 'mail between hosts',
  share: 7,
  async start(world) {
    return mail('far', await Peer.join(await world.addHost(), 'far'), await Peer.join(world.dsh, 'receiver'))
  },
}
