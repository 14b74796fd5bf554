// Runs one case and prints its cost: the time, the CPU time of all threads, and how far the resident set grew.
import { loadAddon } from '../../lib/addon.js'
import { CASES } from './cases.mjs'

const job = JSON.parse(process.argv[2])
const work = await CASES[job.name].prepare({ ...job, addon: loadAddon() })

globalThis.gc()
const before = { wall: performance.now(), cpu: process.cpuUsage(), memory: process.memoryUsage.rss() }
let peak = before.memory
const sample = () => (peak = Math.max(peak, process.memoryUsage.rss()))
const sampler = setInterval(sample, 5)
const row = await work()
const { user, system } = process.cpuUsage(before.cpu)
const memory = (sample() - before.memory) / 2 ** 20
console.log(JSON.stringify({ wall: performance.now() - before.wall, cpu: (user + system) / 1000, memory }))
clearInterval(sampler)
await row.stop()
