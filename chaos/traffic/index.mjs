// The kinds of traffic. Each is `{name, share, start(world), encryptedOnly?}`, where `share` is its weight among the
// messages and `start` resolves to:
//
//   send(count)  issues that many more messages, whatever fault is on
//   drain()      waits, after the last fault, until nothing is on its way
//   audit()      gives `{sent, arrived}` for ../tally.mjs, from DSH's log and the room's history
import { mailBetweenHosts, mailWithinHost } from './mail.mjs'
import { mailBetweenMachines } from './remote.mjs'
import { roomMessages } from './room.mjs'
import { agentSends } from './sends.mjs'

export const TRAFFIC = [roomMessages, agentSends, mailWithinHost, mailBetweenHosts, mailBetweenMachines]
