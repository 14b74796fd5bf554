// The command line of scripts/chaos.
import { parseArgs } from 'node:util'
import { EXIT, report } from './report.mjs'
import { runRoom } from './run.mjs'

const USAGE =
  'usage: scripts/chaos [--seed N] [--messages N] [--faults N] [--room plain|encrypted|both|team|federated|all] [--stock]'
const DEFAULTS = { seed: '1', messages: '5200', faults: '200', room: 'all' }
const ROOMS = new Map([
  ['plain', ['plain']],
  ['encrypted', ['encrypted']],
  ['both', ['plain', 'encrypted']],
  ['team', ['team']],
  ['federated', ['federated']],
  ['all', ['plain', 'encrypted', 'team']],
])

function readOptions() {
  const options = Object.entries(DEFAULTS).map(([name, value]) => [name, { type: 'string', default: value }])
  const { room, stock, ...numbers } = parseArgs({
    options: { ...Object.fromEntries(options), stock: { type: 'boolean' } },
  }).values
  if (!ROOMS.has(room)) throw new Error(`there is no room "${room}"`)
  if (stock && room === 'federated') throw new Error('--stock needs a room on one server')
  for (const [name, value] of Object.entries(numbers)) {
    if (!/^[1-9]\d{0,8}$/.test(value)) throw new Error(`--${name} must be a positive whole number`)
    numbers[name] = Number(value)
  }
  return { rooms: ROOMS.get(room), stock, ...numbers }
}

let options
try {
  options = readOptions()
} catch (error) {
  console.error(`${error.message}\n${USAGE}`)
  process.exit(EXIT.usage)
}

const { rooms, stock, seed, messages, faults } = options
const seconds = () => Math.round(performance.now() / 1000)
const each = (total) => Math.ceil(total / rooms.length)
const runs = []
for (const room of rooms) {
  const progress = (line) => console.error(`${seconds()} s, ${room}, ${line}`)
  runs.push(await runRoom({ room, stock, seed, messages: each(messages), faults: each(faults), progress }))
}
const { text, code } = report(runs)
if (code) for (const { output } of runs) console.error(`DSH last printed:\n${output}`)
// Element's engine leaves timers behind, so the process does not end by itself.
process.stdout.write(`${text}\nSeed ${seed}, ${seconds()} s: ${code ? 'failed' : 'passed'}.\n`, () =>
  process.exit(code),
)
