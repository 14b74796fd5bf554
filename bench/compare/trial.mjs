// Runs subjects, each time in a new process.
import { join } from 'node:path'
import { Child, scratch } from '../../harness/process.mjs'

const TIME_LIMIT = 120_000

/** Runs a file of ./subjects and gives its figures. `drive` gets what the subject prints when it is ready. */
export async function trial(subject, job, drive) {
  const script = join(import.meta.dirname, 'subjects', `${subject}.mjs`)
  const child = new Child(process.execPath, ['--expose-gc', script, JSON.stringify({ home: scratch('home'), ...job })])
  const lines = () => child.stdout.split('\n').slice(0, -1)
  if (drive) await drive(JSON.parse(await child.until(() => lines()[0], 'the subject was ready')))
  const limit = setTimeout(() => child.signal('SIGKILL'), TIME_LIMIT)
  const { code } = await child.ended
  clearTimeout(limit)
  if (code !== 0) throw new Error(`${subject} failed, or did not get every message:\n${child.output}`)
  return JSON.parse(lines().at(-1))
}

/** Runs each of `subjects` once a round, in an order that rotates, and gives each one's figures by name. */
export async function alternate(repeats, subjects) {
  const names = Object.keys(subjects)
  const runs = Object.fromEntries(names.map((name) => [name, []]))
  for (let round = 0; round < repeats; round++) {
    for (let turn = 0; turn < names.length; turn++) {
      const name = names[(round + turn) % names.length]
      runs[name].push(await subjects[name]())
    }
  }
  return runs
}
