// The least that any bridge must do with a message: flush it to disk, and wake the JavaScript thread once.
// A second thread reads the room, and that reading is not counted. The wake carries nothing.
import { fdatasyncSync, openSync, writeSync } from 'node:fs'
import { join } from 'node:path'
import { isMainThread, Worker, workerData } from 'node:worker_threads'
import { cpu } from '../usage.mjs'
import { bare } from './clients.mjs'

const { job, shared } = workerData ?? { job: JSON.parse(process.argv[2]), shared: new SharedArrayBuffer(16) }
const [stored, diskCpu] = [new Int32Array(shared, 0, 1), new Float64Array(shared, 8, 1)]

async function store() {
  const file = openSync(join(job.home, 'messages'), 'w')
  await bare(job, (text) => {
    const before = cpu().script
    // In place, which is cheaper than appending.
    writeSync(file, text, 0)
    fdatasyncSync(file)
    diskCpu[0] += cpu().script - before
    Atomics.add(stored, 0, 1)
    Atomics.notify(stored, 0)
  })
  console.log('{}')
}

async function wake() {
  new Worker(import.meta.filename, { workerData: { job, shared } })
  await Atomics.waitAsync(stored, 0, 0).value
  const before = { script: cpu().script, disk: diskCpu[0] }
  for (let seen; (seen = Atomics.load(stored, 0)) <= job.count;) await Atomics.waitAsync(stored, 0, seen).value
  const scriptCpu = (cpu().script - before.script) / job.count
  console.log(JSON.stringify({ scriptCpu, messageCpu: scriptCpu + (diskCpu[0] - before.disk) / job.count }))
  process.exit()
}

await (isMainThread ? wake() : store())
