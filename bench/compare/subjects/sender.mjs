// Sends to an encrypted room again and again. The first sends, which bring every device the key, are not counted.
import { loadAddon } from '../../../lib/addon.js'
import { median } from '../statistics.mjs'
import { parley } from './clients.mjs'

const UNCOUNTED = 3
const job = JSON.parse(process.argv[2])
const { bridge } = await parley(job, () => {})
const { Cancellation } = loadAddon()
const times = []
while (times.length < job.count) {
  const start = performance.now()
  const call = {
    name: 'matrix_send_message',
    sessionId: 'session',
    callId: 'call',
    arguments: { body: `Message ${times.length}.` },
  }
  if ((await bridge.callTool(call, new Cancellation())).sent) times.push(performance.now() - start)
}
console.log(JSON.stringify({ median: median(times.slice(UNCOUNTED)) }))
process.exit()
