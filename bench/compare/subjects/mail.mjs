// Passes messages between two conversations, by crosstalk or by one of its two baselines.
import assert from 'node:assert/strict'
import * as fs from 'node:fs'
import { join } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { until } from '../../../harness/until.mjs'
import { loadAddon } from '../../../lib/addon.js'
import { sendMail, startCrosstalk } from '../../stand-in.mjs'
import { arrivals, stamped } from '../stamp.mjs'
import { latencyFigures } from '../statistics.mjs'
import { cpu } from '../usage.mjs'

const POLL = 1000
/** One heartbeat. */
const IDLE = 10_000
/** Polling looks into a directory for this long after it has changed. */
const SETTLE = 3500

const job = JSON.parse(process.argv[2])
const { take, all } = arrivals(job.count)

function write(text, index) {
  const path = join(job.home, `${index}.json`)
  fs.writeFileSync(`${path}.tmp`, JSON.stringify({ text }), { flush: true })
  fs.renameSync(`${path}.tmp`, path)
}

function read(name) {
  const path = join(job.home, name)
  if (!name.endsWith('.json') || !fs.existsSync(path)) return
  take(JSON.parse(fs.readFileSync(path, 'utf8')).text)
  fs.unlinkSync(path)
}

/** Each starts its receiver and gives its way to send. */
const carriers = {
  async parley() {
    const addon = loadAddon()
    const node = startCrosstalk(addon, job, take)
    const peers = await until(async () => {
      const listed = await node.peers()
      return listed.length === job.peers && listed
    })
    const { name } = peers.find(({ cwd }) => cwd.endsWith('session-1'))
    return async (text) => assert.match(await sendMail(addon, node, name, text), /delivered|queued/)
  },
  watch() {
    fs.watch(job.home, (_, name) => read(name))
    return write
  },
  poll() {
    setInterval(() => fs.readdirSync(job.home).forEach(read), POLL)
    return write
  },
}

const send = await carriers[job.carrier]()
for (let index = 0; index < job.count; index++) {
  await sleep(job.pause)
  await send(stamped(index), index)
}
const figures = latencyFigures(await all)
if (job.idle) {
  await sleep(SETTLE)
  const before = cpu()
  await sleep(IDLE)
  figures.idleCpu = ((cpu().all - before.all) / IDLE) * 100
  figures.openFiles = fs.readdirSync('/dev/fd').length
}
console.log(JSON.stringify(figures))
process.exit()
