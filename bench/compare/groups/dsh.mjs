// The packed plugin on real DSH, beside the same DSH with both rows turned off.
import { setTimeout as sleep } from 'node:timers/promises'
import { Bridge } from '../../../harness/bridge.mjs'
import { Dsh } from '../../../harness/dsh.mjs'
import { startModel } from '../../../harness/model.mjs'
import { stamped } from '../stamp.mjs'
import { latencyFigures } from '../statistics.mjs'
import { alternate } from '../trial.mjs'

const COUNT = 20
const PAUSE = 100
/** One boot differs from the next by more than the plugin adds to it. */
export const ROUNDS_PER_REPEAT = 5

export const reports = (host, kind) =>
  [...host.child.stdout.matchAll(new RegExp(`^stopwatch ${kind} (.*)\n`, 'gm'))].map(([, json]) => JSON.parse(json))

/** Boots a host that has the stopwatch anew, with both rows `disabled` or not, and gives what that cost. */
export async function bootOf(host, disabled) {
  await host.stop()
  host.rows = { 'dsh-matrix': { disabled }, crosstalk: { disabled } }
  await host.start()
  const booted = await host.child.until(() => reports(host, 'boot')[0], 'it reported its boot')
  if (!disabled) await host.status({ state: 'bound' })
  return booted
}

/** Every run gets its own, because DSH's cost grows with the conversation that earlier runs would leave. */
async function stoppedBridge(model, synapse) {
  const host = await Dsh.create({ model, plugins: ['stopwatch'] })
  await host.start()
  const bridge = await Bridge.prepare({ dsh: host, synapse })
  await bridge.connect()
  await host.stop()
  return bridge
}

async function converse(bridge) {
  const host = bridge.dsh
  for (let index = 0; index < COUNT; index++) {
    await bridge.mention(stamped(index))
    const logged = () => reports(host, 'logged').some((stamp) => stamp.index === index)
    await host.child.until(logged, 'it logged the message')
    await sleep(PAUSE)
  }
  return latencyFigures(reports(host, 'logged').map(({ age }) => age))
}

export async function dsh({ synapse, repeats }) {
  const model = await startModel()
  const boot = (disabled) => async () => {
    const bridge = await stoppedBridge(model, await synapse())
    const figures = { ...(await bootOf(bridge.dsh, disabled)), ...(disabled ? {} : await converse(bridge)) }
    await bridge.dsh.stop()
    return figures
  }
  return alternate(repeats * ROUNDS_PER_REPEAT, { parley: boot(false), without: boot(true) }).finally(model.close)
}
