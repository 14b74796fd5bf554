// Each `prepare` sets the scene and gives the work to measure, which resolves to the running row.
import assert from 'node:assert/strict'
import { mkdirSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { namesIn } from '../../harness/peers.mjs'
import { until } from '../../harness/until.mjs'
import { sendMail, startBridge, startCrosstalk } from '../stand-in.mjs'
import { ROOM, USER } from './homeserver.mjs'

/** `all` resolves when the offers have held `expected` messages. */
function counter(expected, messagesIn = () => 1) {
  const { promise: all, resolve } = Promise.withResolvers()
  let count = 0
  return { all, onOffer: (text) => (count += messagesIn(text)) === expected && resolve() }
}

/** A restart that hands over one missed trigger for each unit of size. */
async function catchUp({ addon, url, home, size }) {
  const { all, onOffer } = counter(size, (text) => text.split('<record ').length - 1)
  const start = () => startBridge(addon, { home, url, userId: USER, roomId: ROOM, token: 'token' }, onOffer)
  const first = start()
  await until(async () => (await first.readiness()).state === 'bound')
  await first.stop()
  return async () => {
    const bridge = start()
    await all
    return bridge
  }
}

/** Counts the heartbeats of those that are awake and of those that rest. */
function countPeers(home) {
  const resting = namesIn(home, 'crosstalk/resting').flatMap((host) => namesIn(home, 'crosstalk/resting', host))
  return new Set([...namesIn(home, 'crosstalk/registry'), ...resting].filter((name) => name.endsWith('.json'))).size
}

async function registered({ addon, home }, count, onOffer) {
  const node = startCrosstalk(addon, { home, peers: count }, onOffer)
  // Polling the row's own list would read every heartbeat each time, and that cost would be counted.
  await until(() => countPeers(home) === count)
  return { node, peers: await node.peers() }
}

/** Every conversation registers, and one of them writes to each of the others. */
function manyPeers(job) {
  const { all, onOffer } = counter(job.size - 1)
  return async () => {
    const { node, peers } = await registered(job, job.size, onOffer)
    const others = peers.filter(({ cwd }) => !cwd.endsWith('session-0'))
    // All at once, since each send to a resting peer waits for the next poll.
    const statuses = await Promise.all(others.map(({ name }) => sendMail(job.addon, node, name, 'Hello.')))
    statuses.forEach((status) => assert.match(status, /delivered|queued/))
    await all
    return node
  }
}

/** A restart that hands over the mail that was held meanwhile. */
async function waitingFiles(job) {
  const { all, onOffer } = counter(job.size)
  const { node, peers } = await registered(job, 1)
  await node.stop()
  const held = join(job.home, 'crosstalk/held', peers[0].ref)
  mkdirSync(held, { recursive: true, mode: 0o700 })
  const from = { name: 'sender-amber', ref: 'ct-0123456789abc', cwd: '/projects/sender' }
  for (let index = 0, sentAt = Date.now(); index < job.size; index++) {
    const id = `msg-${sentAt}-${String(index).padStart(8, '0')}`
    writeFileSync(join(held, `${id}.json`), JSON.stringify({ id, sentAt, from, text: `Message ${index}.` }))
  }
  return async () => {
    const { node } = await registered(job, 1, onOffer)
    await all
    return node
  }
}

export const CASES = {
  'Missed events': { usual: 1000, room: (missed) => ({ missed }), prepare: catchUp },
  Members: { usual: 100, room: (members) => ({ members, missed: members }), prepare: catchUp },
  Peers: { usual: 20, prepare: manyPeers },
  'Waiting files': { usual: 500, prepare: waitingFiles },
}
