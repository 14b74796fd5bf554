// Each fault strikes while a round's traffic flows, and returns once it has struck and is over.
import { setTimeout as sleep } from 'node:timers/promises'
import { isSend, isSync } from '../harness/proxy.mjs'
import { until } from '../harness/until.mjs'
import { PATIENCE_MS } from './agent.mjs'
import { FEDERATION_FAULTS } from './federation.mjs'

/** Longer than a tool waits for a send's outcome. */
const STALL_MS = 22_000

const anyRequest = () => true

/** Lets `strike` handle the next request that `matches`, or any request if the round's traffic ends without one. */
async function intercept({ world: { proxy }, traffic }, matches, strike) {
  let struck
  proxy.hook = (exchange) => {
    if (struck || !matches(exchange)) return
    // A request that ends under the fault's hands is not struck, and the next one is.
    const striking = (struck = Promise.resolve(strike(exchange)).then(
      () => 'done',
      () => void (exchange.drop(), (struck = undefined)),
    ))
    return striking
  }
  let [quiet, over] = [false, false]
  void traffic.then(() => (quiet = true))
  const done = async () => {
    void struck?.then((outcome) => (over ||= outcome === 'done'))
    if (quiet && !struck) {
      matches = anyRequest
      proxy.dropOpen()
    }
    return over
  }
  await until(done, 'a request to strike', PATIENCE_MS)
  proxy.hook = undefined
}

/** Forwards, but does not sit out a long poll that nothing will answer. */
function forward(exchange) {
  if (isSync(exchange)) exchange.url = exchange.url.replace(/timeout=\d{4,}/, 'timeout=999')
  return exchange.forward()
}

const onRequest = (strike) => (round) =>
  intercept(round, round.random.pick([isSync, isSend, anyRequest]), (exchange) => strike(exchange, round))

/** Strikes at a random time, or just as the server has answered a send or a sync. */
const atMoment = (strike) => async (round) => {
  const matches = round.random.pick([undefined, undefined, isSend, isSync])
  const jitter = round.random.below(matches ? 30 : 800)
  if (!matches) return sleep(jitter).then(() => strike(round))
  let striking
  await intercept(round, matches, async (exchange) => {
    const reply = await forward(exchange)
    // Half of these answers are still on their way when the fault comes.
    if (jitter % 2) await Promise.race([(striking = strike(round)), sleep(200)])
    else striking = sleep(jitter).then(() => strike(round))
    exchange.respond(reply)
  })
  await striking
}

async function pause({ world: { dsh }, random }) {
  dsh.pause()
  await sleep(200 + random.below(2000))
  dsh.resume()
}

/** The server gets the request twice. A sync's answer also comes again, in place of the next one. */
async function repeat(exchange, { world: { proxy } }) {
  await forward(exchange)
  const reply = await forward(exchange)
  if (!exchange.query.has('since')) return exchange.respond(reply)
  let repeated = false
  const { hook } = proxy
  proxy.hook = (next) => {
    if (repeated || !next.query.has('since')) return
    repeated = true
    next.respond(reply)
  }
  exchange.respond(reply)
  await until(() => repeated, 'the next sync').finally(() => (proxy.hook = hook))
}

/** No send is answered until its tool has given up, so it ends as pending. */
async function stallSends({ world: { proxy }, random, traffic }) {
  const stored = random.below(2)
  proxy.hook = async (exchange) => {
    if (!isSend(exchange)) return
    if (stored) await exchange.forward()
    exchange.drop()
  }
  await Promise.race([sleep(STALL_MS), traffic])
  proxy.hook = undefined
}

/** The homeserver goes back to a backup, and gives the positions of what it has lost to new events while we are away. */
async function restore({ world: { synapse, proxy, rooms }, traffic }) {
  await traffic
  await rooms.settle()
  const putBack = await synapse.backUp()
  const lost = await rooms.talkBeforeRestore()
  await proxy.close()
  await putBack()
  await rooms.talkAfterRestore(lost)
  await proxy.reopen()
}

/** `weight` is how often it is drawn. A `slow` one is left out of a short run. */
const FAULTS = [
  ...FEDERATION_FAULTS,
  { name: 'SIGKILL', weight: 5, strike: atMoment(({ world }) => world.dsh.restart('SIGKILL')) },
  { name: 'SIGTERM', weight: 3, strike: atMoment(({ world }) => world.dsh.restart('SIGTERM')) },
  {
    name: 'SIGKILL of another host',
    applies: (world) => !world.team,
    weight: 1,
    strike: atMoment(({ world, random }) => random.pick(world.hosts.slice(1)).restart('SIGKILL')),
  },
  { name: 'pause', weight: 3, strike: atMoment(pause) },
  { name: 'reload dsh-matrix', weight: 5, strike: atMoment(({ world }) => world.dsh.reload('dsh-matrix')) },
  { name: 'reload crosstalk', weight: 5, strike: atMoment(({ world }) => world.dsh.reload('crosstalk')) },
  { name: 'Synapse restart', weight: 1, strike: atMoment(({ world }) => world.synapse.restart()) },
  { name: 'drop request', weight: 5, strike: onRequest((exchange) => exchange.drop()) },
  { name: 'drop response', weight: 6, strike: onRequest((exchange) => forward(exchange).then(() => exchange.drop())) },
  {
    name: 'delay',
    weight: 4,
    strike: onRequest(async (exchange, { random }) => {
      const reply = await forward(exchange)
      await sleep(200 + random.below(2000))
      exchange.respond(reply)
    }),
  },
  { name: 'repeat', weight: 6, strike: onRequest(repeat) },
  {
    name: 'cut',
    weight: 6,
    strike: onRequest(async (exchange) => exchange.respond(await forward(exchange), { cut: true })),
  },
  { name: 'Synapse restored', weight: 0, applies: (world) => world.team && !world.federation, strike: restore },
  { name: 'stall sends', weight: 0, slow: true, strike: stallSends },
]

const SHORT_RUN = 50

/** `count` faults: each kind once as far as they go, and the rest by weight. */
export function planFaults(count, world) {
  const random = world.random('plan')
  const kinds = FAULTS.filter(({ slow, applies }) => (!slow || count >= SHORT_RUN) && (applies?.(world) ?? true))
  const deck = kinds.flatMap((fault) => Array(fault.weight).fill(fault))
  return random.shuffled(Array.from({ length: count }, (_, index) => kinds[index] ?? random.pick(deck)))
}
