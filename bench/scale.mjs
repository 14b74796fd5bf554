// Runs each case at its usual size and at ten times it, each time in a new process, and prints the medians.
import { CASES } from './scale/cases.mjs'
import { measure } from './scale/run.mjs'

const RUNS = 3
const FACTOR = 10
const UNITS = { wall: 'Time, ms', cpu: 'CPU, ms', memory: 'Memory, MiB' }

async function medians(name, size) {
  const runs = []
  while (runs.length < RUNS) runs.push(await measure(name, size))
  return (unit) => runs.map((figures) => figures[unit]).sort((a, b) => a - b)[RUNS >> 1]
}

const row = (cells) => console.log(`| ${cells.join(' | ')} |`)
row(['Case', 'Size', ...Object.values(UNITS)])
row(Array(2 + Object.keys(UNITS).length).fill('---'))
for (const [name, { usual }] of Object.entries(CASES)) {
  const [small, large] = [await medians(name, usual), await medians(name, usual * FACTOR)]
  const growth = (unit) => {
    const show = (figure) => figure.toFixed(unit === 'memory' ? 1 : 0)
    return `${show(small(unit))} → ${show(large(unit))} (×${(large(unit) / small(unit)).toFixed(1)})`
  }
  row([name, `${usual} → ${usual * FACTOR}`, ...Object.keys(UNITS).map(growth)])
}
