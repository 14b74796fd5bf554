// Reads all that a room got since an earlier run. With no `count`, it is that earlier run.
import { arrivals } from '../stamp.mjs'
import { get, parley } from './clients.mjs'

const PAGE_SIZE = 200

async function bare(job, take) {
  const path = `/rooms/${encodeURIComponent(job.roomId)}/messages`
  for (let from = job.since; from;) {
    const page = await get(job, path, { dir: 'f', from, limit: PAGE_SIZE })
    for (const { content } of page.chunk) take(content.body ?? '')
    from = page.end
  }
}

const job = JSON.parse(process.argv[2])
const { take, all } = arrivals(job.count)
await fetch('data:,')

const start = performance.now()
const client = { parley, bare }[job.client](job, take)
await (job.count ? all : client)
const time = performance.now() - start
await (await client)?.stop()
console.log(JSON.stringify({ time }))
