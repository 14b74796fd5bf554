// Cleans up after its parent, however that ends: even SIGKILL closes our standard input.
import { rmSync } from 'node:fs'
import { createInterface } from 'node:readline'

const [scratch] = process.argv.slice(2)
const pids = new Set()

for await (const line of createInterface({ input: process.stdin })) {
  const [verb, pid] = line.split(' ')
  if (verb === 'started') pids.add(Number(pid))
  else pids.delete(Number(pid))
}
for (const pid of pids) {
  try {
    process.kill(pid, 'SIGKILL')
  } catch {
    // It ended by itself in the meantime.
  }
}
rmSync(scratch, { recursive: true, force: true, maxRetries: 5 })
