// Runs one case in a new process, and gives its figures.
import { join } from 'node:path'
import { run, scratch } from '../../harness/process.mjs'
import { CASES } from './cases.mjs'
import { startHomeserver } from './homeserver.mjs'

// The homeserver lives in this process, so that its work and memory are not counted.
export async function measure(name, size) {
  const homeserver = await startHomeserver(CASES[name].room?.(size))
  const job = JSON.stringify({ name, size, url: homeserver.url, home: scratch('home') })
  const script = join(import.meta.dirname, 'measure.mjs')
  return JSON.parse(await run(process.execPath, ['--expose-gc', script, job]).finally(homeserver.close))
}
