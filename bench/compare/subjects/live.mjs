// Starts one client, and measures it while messages come one by one.
import { arrivals } from '../stamp.mjs'
import { latencyFigures } from '../statistics.mjs'
import { cpu, memory } from '../usage.mjs'
import * as clients from './clients.mjs'

const job = JSON.parse(process.argv[2])
const { take, all } = arrivals(job.count)
// DSH has loaded Node's HTTP client already, so no subject is charged for it.
await fetch('data:,')

const empty = memory()
const atLoad = cpu()
let atFirst
let greetings = job.roomIds?.length ?? 1
const { deviceId } = await clients[job.client](job, (text) => {
  // An unstamped message comes first in each room, and brings its key.
  if (--greetings === 0) atFirst = cpu()
  take(text)
})
const readyCpu = cpu().all - atLoad.all
console.log(JSON.stringify({ deviceId }))

const latencies = await all
const atLast = cpu()
const each = (kind) => (atLast[kind] - atFirst[kind]) / job.count
const figures = { readyCpu, messageCpu: each('all'), scriptCpu: each('script'), memory: memory() - empty }
console.log(JSON.stringify({ ...figures, ...latencyFigures(latencies) }))
process.exit()
