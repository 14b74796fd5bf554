// A short seed of scripts/chaos, and the counting that its verdict rests on.
import assert from 'node:assert/strict'
import { join } from 'node:path'
import { test } from 'node:test'
import { EXIT, report } from '../../chaos/report.mjs'
import { runRoom } from '../../chaos/run.mjs'
import { tally } from '../../chaos/tally.mjs'
import { run as execute } from '../../harness/process.mjs'

const PROMISES = { a: 'once', b: 'once', c: 'once', p: 'at-most-once', x: 'never' }
const sent = Object.entries(PROMISES).map(([id, promise]) => ({ id, promise }))
/** A capital is a late arrival. */
const arrivals = (letters) => [...letters].map((letter) => ({ id: letter.toLowerCase(), late: letter < 'a' }))

test('each way to break a promise is counted and fails the run', () => {
  for (const [letters, expected] of [
    ['abc', {}],
    ['abcp', {}],
    ['bcA', {}],
    ['ac', { lost: ['b'] }],
    ['abcpp', { repeated: ['p'] }],
    ['abcA', { repeated: ['a'] }],
    ['acb', { reordered: ['b'] }],
    ['abcxz', { unexpected: ['x', 'z'] }],
  ]) {
    const row = { room: 'plain', name: 'letters', notes: new Map(), ...tally(sent, arrivals(letters)) }
    assert.deepEqual(row.wrong, { lost: [], repeated: [], reordered: [], unexpected: [], ...expected }, letters)
    assert.equal(report([{ rows: [row], struck: [] }]).code, Object.keys(expected).length ? EXIT.broken : EXIT.passed)
  }
})

test('a run in which everything was refused proves nothing', () => {
  const row = { room: 'plain', name: 'letters', notes: new Map(), ...tally(sent.slice(-1), []) }
  assert.equal(report([{ rows: [row], struck: [] }]).code, EXIT.unproven)
})

test('nothing is lost, repeated or reordered under one fault of each kind', async () => {
  const run = await runRoom({ room: 'encrypted', seed: 1, messages: 400, faults: 12, progress() {} })
  const { text, code } = report([run])
  assert.equal(code, EXIT.passed, `${text}\n${run.output}`)
})

test('in eight rooms each request has one outcome, in its own place, and no guest gets past an approval', async () => {
  const run = await runRoom({ room: 'team', seed: 1, messages: 240, faults: 12, progress() {} })
  const { text, code } = report([run])
  assert.equal(code, EXIT.passed, `${text}\n${run.output}`)
})

test('each deliberate break still applies to the code', async () => {
  const root = join(import.meta.dirname, '../..')
  for (const name of ['journal', 'handoff', 'outcome', 'place', 'rights', 'flush']) {
    await execute('git', ['apply', '--check', '--unidiff-zero', `chaos/breaks/${name}.patch`], { cwd: root })
  }
})
