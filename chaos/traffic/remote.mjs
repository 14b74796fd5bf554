// Mail to and from a second machine, which shares only the homeserver. It would take the device off the light path,
// so the plain run goes without it.
import { joinMachine, learn, remoteStatus } from '../../harness/machines.mjs'
import { User } from '../../harness/matrix.mjs'
import { Peer } from '../../harness/peers.mjs'
import { scratch } from '../../harness/process.mjs'
import { mail } from './mail.mjs'

async function start(world) {
  const { dsh, bridge, synapse } = world
  const other = await world.addHost({ homeDir: scratch('machine') })
  const account = await User.register(synapse.url, 'Laptop')
  const roomId = await account.createRoom([bridge.bot])
  await account.encrypt(roomId)
  const remote = (machine) => ({ roomId, machine, users: [account.userId, bridge.bot.userId] })
  const [here, there] = [await Peer.join(dsh, 'here'), await Peer.join(other, 'there')]
  await dsh.patch({ rows: { crosstalk: { config: { ...dsh.rows.crosstalk.config, remote: remote('desk') } } } })
  await remoteStatus(dsh)
  await joinMachine(other, { url: synapse.url, account, remote: remote('laptop'), config: other.rows.crosstalk.config })
  await remoteStatus(other)

  const flows = [
    mail('out', here, there, await learn(dsh, there, 'laptop')),
    mail('in', there, here, await learn(other, here, 'desk')),
  ]
  let round = 0
  return {
    send: (count) => flows[round++ % 2].send(count),
    async drain() {
      for (const { drain } of flows) await drain()
    },
    async audit() {
      const audits = await Promise.all(flows.map(({ audit }) => audit()))
      return { sent: audits.flatMap(({ sent }) => sent), arrived: audits.flatMap(({ arrived }) => arrived) }
    },
  }
}

export const mailBetweenMachines = { name: 'mail between machines', share: 8, start }
