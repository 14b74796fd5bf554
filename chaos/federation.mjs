// The other servers of a `federated` run, and their faults. The owner is on one, and a member on one that has died.
import { setTimeout as sleep } from 'node:timers/promises'
import { joinAcross, startFederatingSynapse, startFederation, untilFederated } from '../harness/federation.mjs'
import { ENCRYPTED, User } from '../harness/matrix.mjs'
import { insist } from './traffic/team/rooms.mjs'

/** Traffic that needs the other server, such as an invitation, waits for the fault to end. */
const MAX_FAULT_MS = 5000

export class Federation {
  static async start() {
    const [servers, dead] = await Promise.all([startFederation(), startFederatingSynapse()])
    return Object.assign(new Federation(), { servers, dead, home: servers.home })
  }

  /** Puts a person of the other server in the place of the bridge's own. */
  async admitOwner(bridge) {
    const { Element } = await import('../harness/element.mjs')
    const register = async (server, name) => Element.start(await User.register(server.url, name, name.toLowerCase()))
    const [person, member] = await Promise.all([register(this.servers.remote, 'Ada'), register(this.dead, 'Cy')])
    const roomId = await person.createRoom([], { preset: 'private_chat', ...ENCRYPTED })
    await joinAcross(person, bridge.bot, roomId)
    Object.assign(bridge, { person, roomId, encrypted: true })
    Object.assign(this, { bridge, member })
  }

  /** A member joins the rooms that have a guest, and then that member's server goes for good. */
  async loseMember({ current, owner, guest }) {
    const shared = current.filter((room) => room.guest)
    // A client that first meets a device during a split never sends it that key.
    const { id } = shared.find(({ encrypted }) => encrypted)
    await owner.event(id, (await untilFederated(owner, id, await guest.say(id, 'chatter'))).event_id)
    for (const { id } of shared) await joinAcross(owner, this.member, id)
    this.member.client.stopClient()
    this.dead.relay.refuse()
    await this.dead.stop()
  }

  /** Waits until the agent's server has what the owner has written so far. */
  async arrival() {
    const { person, bot, roomId } = this.bridge
    await untilFederated(bot, roomId, await insist(() => User.prototype.send.call(person, roomId, {}, 'chaos.mark')))
  }

  /** Each sender's events as that sender's own server has them, so that none is missing that was never passed on. */
  async timeline(roomId) {
    const { person, bot } = this.bridge
    const [there, here] = await Promise.all([person, bot].map((user) => User.prototype.timeline.call(user, roomId)))
    const isOwners = ({ sender }) => sender === person.userId
    return [...there.filter(isOwners), ...here.filter((event) => !isOwners(event))].filter(
      ({ type }) => type !== 'chaos.mark',
    )
  }

  stop() {
    return Promise.all([this.servers.stop(), this.dead.close()])
  }
}

const briefly = (traffic) => Promise.race([traffic, sleep(MAX_FAULT_MS)])

/** `end` gets the world and a function that lets the servers meet again. */
const split =
  (end) =>
  async ({ world, random, traffic }) => {
    const { federation, rooms, bridge } = world
    federation.servers.split(random.pick(['refuse', 'hang']))
    // The agent's side of each room grows too, so that what the owner writes sorts behind it.
    for (const { id } of rooms.current)
      for (let count = 2 + random.below(3); count > 0; count--)
        await bridge.bot.send(id, {}, 'chaos.mark').catch(() => {})
    await briefly(traffic)
    await end(world, () => (federation.servers.heal(), federation.arrival()), random)
  }

async function whileStopped({ dsh }, meet, random) {
  await dsh.stop(random.pick(['SIGKILL', 'SIGTERM']))
  await meet()
  await dsh.start()
}

async function whileOffline({ proxy }, meet) {
  await proxy.close()
  await meet()
  await proxy.reopen()
}

/** A server that has restarted sends only the newest event of each room. */
async function afterRestart({ federation }, meet) {
  await federation.servers.remote.restart('SIGTERM')
  await meet()
}

async function hangMember({ world: { federation }, traffic }) {
  federation.dead.relay.hang()
  await briefly(traffic)
  federation.dead.relay.refuse()
}

export const FEDERATION_FAULTS = [
  { name: 'split that ends while DSH is stopped', weight: 6, strike: split(whileStopped) },
  { name: 'split that ends while DSH is offline', weight: 6, strike: split(whileOffline) },
  { name: 'split', weight: 6, strike: split((_, meet) => meet()) },
  { name: 'dead member’s server hangs', weight: 6, strike: hangMember },
  { name: 'split and restart of the other server', weight: 2, strike: split(afterRestart) },
].map((fault) => ({ ...fault, applies: (world) => Boolean(world.federation) }))
