// The packed plugin on real DSH, beside the same DSH with both rows turned off.
import { setTimeout as sleep } from 'node:timers/promises'
import { Bridge } from '../../../__test__/support/bridge.mjs'
import { Dsh } from '../../../__test__/support/dsh.mjs'
import { startModel } from '../../../__test__/support/model.mjs'
import { stamped } from '../stamp.mjs'
import { latencyFigures } from '../statistics.mjs'
import { alternate } from '../trial.mjs'

const COUNT = 20
const PAUSE = 100
/** One boot differs from the next by more than the plugin adds to it. */
const ROUNDS_PER_REPEAT = 5

export async function dsh({ synapse, repeats }) {
  const model = await startModel()
  const host = await Dsh.create({ model, plugins: ['stopwatch'] })
  const reports = (kind) =>
    [...host.child.stdout.matchAll(new RegExp(`^stopwatch ${kind} (.*)\n`, 'gm'))].map(([, json]) => JSON.parse(json))

  await host.start()
  const bridge = await Bridge.prepare({ dsh: host, synapse: await synapse() })
  await bridge.connect()
  await host.stop()

  async function converse() {
    await host.status({ state: 'bound' })
    for (let index = 0; index < COUNT; index++) {
      await bridge.mention(stamped(index))
      await host.child.until(() => reports('logged').some((stamp) => stamp.index === index), 'it logged the message')
      await sleep(PAUSE)
    }
    return latencyFigures(reports('logged').map(({ age }) => age))
  }

  const boot = (disabled) => async () => {
    host.rows = { 'dsh-matrix': { disabled }, crosstalk: { disabled } }
    await host.start()
    const booted = await host.child.until(() => reports('boot')[0], 'it reported its boot')
    const figures = { ...booted, ...(disabled ? {} : await converse()) }
    await host.stop()
    return figures
  }
  return alternate(repeats * ROUNDS_PER_REPEAT, { parley: boot(false), without: boot(true) }).finally(model.close)
}
