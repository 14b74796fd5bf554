// The table and the verdict.

export const EXIT = { passed: 0, unproven: 1, usage: 2, broken: 3 }

const EXAMPLES = 5
/** A kind of traffic proves nothing if nearly all of it was refused or cut off. */
const MIN_ARRIVED = 0.25

function table(rows) {
  const cells = rows.map(({ room, name, counts, wrong }) => ({
    room,
    traffic: name,
    ...counts,
    ...Object.fromEntries(Object.entries(wrong).map(([kind, ids]) => [kind, ids.length])),
  }))
  const columns = Object.keys(Object.assign({}, ...cells))
  const sum = (column) => cells.reduce((total, row) => total + (row[column] ?? 0), 0)
  const lines = [
    columns,
    ...cells.map((row) => columns.map((column) => row[column] ?? '')),
    ['all', '', ...columns.slice(2).map(sum)],
  ]
  const width = (column) => Math.max(...lines.map((line) => String(line[column]).length))
  const pad = (cell, column) => String(cell)[column < 2 ? 'padEnd' : 'padStart'](width(column))
  return lines.map((line) => line.map(pad).join('  ')).join('\n')
}

function examples({ room, name, wrong, notes }) {
  const describe = (id) => (notes.get(id) ? `${id} (${notes.get(id)})` : id)
  return Object.entries(wrong)
    .filter(([, ids]) => ids.length)
    .map(([kind, ids]) => `${room}, ${name}, ${kind}: ${ids.slice(0, EXAMPLES).map(describe).join(', ')}`)
}

/** Gives the text to print and the exit code for the results of `runRoom`. */
export function report(runs) {
  const rows = runs.flatMap(({ rows }) => rows)
  const struck = runs.flatMap(({ struck }) => struck)
  const kinds = Object.entries(Object.groupBy(struck.toSorted(), String)).map(([name, all]) => `${name} ${all.length}`)
  const broken = rows.flatMap(examples)
  const unproven = [
    ...runs.filter(({ stuck }) => stuck).map(({ stuck }) => `The run got stuck: ${stuck.stack}`),
    ...rows
      .filter(({ counts }) => counts.arrived <= Math.max(1, counts.sent * MIN_ARRIVED))
      .map(({ room, name }) => `${room}, ${name}: too little arrived to prove anything`),
  ]
  // In a run that got stuck, what looks lost may still be on its way.
  const code =
    broken.length && !runs.some(({ stuck }) => stuck) ? EXIT.broken : unproven.length ? EXIT.unproven : EXIT.passed
  const lines = [table(rows), '', `${struck.length} faults: ${kinds.join(', ')}`, ...broken, ...unproven]
  return { text: lines.join('\n'), code }
}
