// Measures the plugin beside its baselines, and prints each ratio with its target. Start it with scripts/bench.
import { statSync, writeFileSync } from 'node:fs'
import { availableParallelism, cpus, tmpdir, totalmem } from 'node:os'
import { join } from 'node:path'
import { parseArgs } from 'node:util'
import { startSynapse } from '../harness/synapse.mjs'
import { catchUp } from './compare/groups/catch-up.mjs'
import { conversations } from './compare/groups/conversations.mjs'
import { crosstalk } from './compare/groups/crosstalk.mjs'
import { dsh } from './compare/groups/dsh.mjs'
import { history } from './compare/groups/history.mjs'
import { tasks } from './compare/groups/tasks.mjs'
import { encrypted, plain } from './compare/groups/live.mjs'
import { many } from './compare/groups/many.mjs'
import { backlog, devices, neighbour, rooms } from './compare/groups/sizes.mjs'
import { slowKeys } from './compare/groups/slow-keys.mjs'
import { judge } from './compare/measures.mjs'
import { table } from './compare/table.mjs'

const size = () => ({ parley: [{ packed: statSync(process.env.PARLEY_TARBALL).size / 1e6 }] })
const GROUPS = {
  size,
  crosstalk,
  plain,
  encrypted,
  dsh,
  history,
  conversations,
  tasks,
  'slow-keys': slowKeys,
  many,
  rooms,
  neighbour,
  devices,
  backlog,
  'catch-up': catchUp,
}

const { values } = parseArgs({
  options: {
    only: { type: 'string', multiple: true, default: Object.keys(GROUPS) },
    repeats: { type: 'string', default: '3' },
    json: { type: 'string', default: join(tmpdir(), 'dsh-parley-bench.json') },
  },
})
const repeats = Number(values.repeats)
if (!Number.isInteger(repeats) || repeats < 1 || !values.only.every((name) => Object.hasOwn(GROUPS, name))) {
  console.error(`usage: scripts/bench [--only ${Object.keys(GROUPS).join('|')}]... [--repeats N] [--json FILE]`)
  process.exit(2)
}

// matrix-js-sdk's call sessions log past its client's logger.
console.debug = console.info = () => {}

// In memory it takes messages nearly twice as fast, and hides less of a client's own delay.
const database = { name: 'sqlite3', args: { database: ':memory:' } }
const machine = {
  processor: cpus()[0].model.trim(),
  cores: availableParallelism(),
  memory: Math.round(totalmem() / 2 ** 30),
  system: `${process.platform}-${process.arch}`,
  node: process.versions.node,
}
const runs = {}
let results
for (const name of values.only) {
  const start = performance.now()
  // One for each group, so that a group gives the same figures alone as after others.
  let server
  runs[name] = await GROUPS[name]({ synapse: () => (server ??= startSynapse({ database })), repeats })
  await (await server)?.stop()
  console.error(`${name}: ${Math.round((performance.now() - start) / 1000)} s`)
  // A later group may fail.
  results = { machine, repeats, rows: judge(runs), runs }
  writeFileSync(values.json, `${JSON.stringify(results, null, 2)}\n`)
}

console.log(`${table(results)}\n\nAs JSON: ${values.json}`)
// A stopped matrix-js-sdk client leaves timers behind.
process.exit()
