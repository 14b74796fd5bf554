// `pnpm bench:scale` is no part of the suite, so its cases run here once, unmeasured.
import assert from 'node:assert/strict'
import { test } from 'node:test'
import { CASES } from '../../bench/scale/cases.mjs'
import { measure } from '../../bench/scale/run.mjs'

/** Enough peers that some of them rest. */
const SIZE = 40

for (const name of Object.keys(CASES)) {
  test(`every message arrives in the scale benchmark's case "${name}"`, () => assert.doesNotReject(measure(name, SIZE)))
}
