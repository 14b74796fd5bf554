// The kinds of traffic. Each is `{name, share, start(world)}`, where `share` is its weight among the
// messages and `start` resolves to:
//
//   send(count, done)  issues that many more messages, whatever fault is on; `done` is the share of the run so far
//   drain()      waits, after the last fault, until nothing is on its way
//   audit()      gives `{sent, arrived, also?, name?}` for ../tally.mjs, or several, from DSH's log and the room's history
import { mailBetweenHosts, mailWithinHost } from './mail.mjs'
import { mailBetweenMachines } from './remote.mjs'
import { roomMessages } from './room.mjs'
import { agentSends } from './sends.mjs'
import { teamRequests } from './team/traffic.mjs'

const plain = [roomMessages, agentSends, mailWithinHost, mailBetweenHosts]
export const TRAFFIC = {
  plain,
  encrypted: [...plain, mailBetweenMachines],
  team: [teamRequests],
  federated: [teamRequests],
}
