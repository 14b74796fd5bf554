// One room's run: a round of traffic for each fault, then the audit.
import { planFaults } from './faults.mjs'
import { tally } from './tally.mjs'
import { TRAFFIC } from './traffic/index.mjs'
import { World } from './world.mjs'

const OUTPUT_TAIL = 3000

async function play(world, flows, { messages, faults, progress }, struck) {
  const shares = flows.reduce((sum, { share }) => sum + share, 0)
  const plan = planFaults(faults, world)
  for (const [index, { name, strike }] of plan.entries()) {
    progress(`fault ${index + 1} of ${faults}: ${name}`)
    const dueAfter = (rounds, share) => Math.ceil((messages * share * rounds) / (shares * faults))
    const sending = Promise.all(
      flows.map(({ share, send }) => send(dueAfter(index + 1, share) - dueAfter(index, share), index / faults)),
    )
    const round = { world, random: world.random(`round ${index}`), traffic: sending.catch(() => {}) }
    // A fault is always seen to its end, or the audit could meet a host that is still down.
    await strike(round)
    struck.push(name)
    await sending
    world.proxy.requests = world.proxy.requests.filter(({ open }) => open)
  }
  await Promise.all(flows.map(({ drain }) => drain()))
}

async function audit(room, flows, rows) {
  for (const flow of flows) {
    const parts = await flow.audit().catch((error) => {
      // Decrypting a long history blocks this process, which may then use a connection that DSH has closed.
      if (error.cause?.code === 'UND_ERR_SOCKET') return flow.audit()
      throw error
    })
    for (const { sent, arrived, also, ...part } of [parts].flat()) {
      const notes = new Map(sent.map(({ id, note }) => [id, note]))
      rows.push({ room, name: part.name ?? flow.name, notes, ...tally(sent, arrived, also) })
    }
  }
}

async function describe({ output, child }) {
  const ending = child.running ? '' : `It has ended: ${JSON.stringify(await child.ended)}\n`
  return output.slice(-OUTPUT_TAIL) + ending
}

/** Gives a row for each kind of traffic, the faults that struck, and `stuck` if the run could not go on. */
export async function runRoom({ room, seed, stock, ...options }) {
  const world = new World({ seed, room, stock })
  try {
    await world.start()
    const flows = []
    for (const kind of TRAFFIC[room]) flows.push({ ...kind, ...(await kind.start(world)) })
    const struck = []
    const rows = []
    let stuck = await play(world, flows, options, struck).catch((error) => error)
    // A host that has died cannot be audited, and its output must still reach the report.
    await audit(room, flows, rows).catch((error) => (stuck ??= error))
    const output = (await Promise.all(world.hosts.map(describe))).join('\n')
    return { rows, struck, stuck, output }
  } finally {
    await world.stop()
  }
}
