// A bound bridge behind a fault proxy, on a Synapse of its own.
import { setTimeout as sleep } from 'node:timers/promises'
import { Bridge } from '../harness/bridge.mjs'
import { Dsh } from '../harness/dsh.mjs'
import { User } from '../harness/matrix.mjs'
import { startModel } from '../harness/model.mjs'
import { scratch } from '../harness/process.mjs'
import { startProxy } from '../harness/proxy.mjs'
import { startStockSynapse, startSynapse } from '../harness/synapse.mjs'
import { until } from '../harness/until.mjs'
import { PATIENCE_MS } from './agent.mjs'
import { Federation } from './federation.mjs'
import { seeded } from './random.mjs'

const MAX_THINKING_MS = 60

export class World {
  /** The bridge's host comes first. */
  hosts = []
  #cleanups = []
  #crosstalk = { homeDir: scratch('crosstalk'), maxAgentTurns: 1_000_000 }
  #history

  /** A `team` has an owner and no main room, and so has `federated`. With `stock`, the agent has Synapse's own rate limits. */
  constructor({ seed, room, stock }) {
    Object.assign(this, { room, team: ['team', 'federated'].includes(room), encrypted: room !== 'plain', stock })
    this.random = (purpose) => seeded(seed, `${room} ${purpose}`)
  }

  async start() {
    const { encrypted, team } = this
    const [synapse, dsh] = await Promise.all([this.#startServers(), this.addHost()])
    synapse.exempt('ada', 'bo')
    const proxy = await startProxy(synapse.url)
    this.#cleanups.push(synapse.stop, proxy.close)
    if (encrypted) this.#cleanups.push((await import('../harness/element.mjs')).Element.stopAll)
    const person = this.federation ? {} : { encrypted, usernames: { person: 'ada' } }
    const bridge = await Bridge.prepare({ dsh, synapse, proxy, ...person })
    await this.federation?.admitOwner(bridge)
    if (team) await bridge.person.crossSign()
    await bridge.connect(team ? { roomId: '', owners: [bridge.person.userId] } : {})
    Object.assign(this, { synapse, dsh, proxy, bridge })
  }

  async #startServers() {
    if (this.room !== 'federated') return this.stock ? startStockSynapse() : startSynapse()
    this.federation = await Federation.start()
    this.#cleanups.push(() => this.federation.stop())
    return this.federation.home
  }

  /** A host with a home of its own. It shares the crosstalk directory unless `crosstalk` says otherwise. */
  async addHost(crosstalk = {}) {
    const model = await startModel()
    const random = this.random(`model ${this.hosts.length}`)
    // Each request holds the whole conversation, so keeping them would take gigabytes.
    model.requests = { push() {}, find() {} }
    // A model that takes a moment leaves messages in DSH's queue for a fault to find.
    model.handler = () => sleep(random.below(MAX_THINKING_MS))
    const dsh = await Dsh.create({
      model,
      plugins: this.team ? ['counted'] : [],
      rows: { crosstalk: { config: { ...this.#crosstalk, ...crosstalk } } },
    })
    this.hosts.push(dsh)
    this.#cleanups.push(model.close, () => dsh.stop('SIGKILL'))
    return dsh.start()
  }

  /** Waits until the bridge is bound and each of `counters` is zero. */
  ready(...counters) {
    let last
    const isReady = async () => {
      last = await this.dsh.readiness().catch(() => undefined)
      return last?.state === 'bound' && counters.every((name) => last.counters[name] === 0)
    }
    return until(isReady, () => `a working bridge; it is ${JSON.stringify(last)}`, PATIENCE_MS)
  }

  /** The room's events at the end of the run, as the person reads them. One that cannot be decrypted stays so. */
  roomHistory() {
    return (this.#history ??= this.historyOf(this.bridge.roomId))
  }

  async historyOf(roomId) {
    const { person } = this.bridge
    const open = (event) => person.decrypt?.(event).catch(() => event) ?? event
    const events = await (this.federation?.timeline(roomId) ?? User.prototype.timeline.call(person, roomId))
    return Promise.all(events.map(open))
  }

  async stop() {
    for (const cleanup of this.#cleanups.reverse()) await cleanup()
  }
}
