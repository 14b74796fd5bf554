// Each `prepare` sets the scene and gives the work to measure, which resolves to the running row.
import assert from 'node:assert/strict'
import { mkdirSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { namesIn } from '../../__test__/support/peers.mjs'
import { until } from '../../__test__/support/until.mjs'
import { ROOM, USER } from './homeserver.mjs'

const log = (line) => console.error(line)

/** Stands in for DSH: every offer is in the log at once. `all` resolves when they held `expected` messages. */
function standIn(expected, messagesIn = () => 1) {
  const { promise: all, resolve } = Promise.withResolvers()
  let count = 0
  const absent = async () => ({ place: 'absent', busy: false })
  const sessions = {
    async offer({ blocks }) {
      count += messagesIn(blocks.join(''))
      if (count === expected) resolve()
      return { place: 'logged', busy: false }
    },
    locate: absent,
    withdraw: absent,
    inspect: async (sessionId) => ({
      sessionId,
      cwd: `/projects/${sessionId}`,
      archived: false,
      subagent: false,
      started: true,
      lastPromptAt: Date.now(),
      lastEventAt: Date.now(),
    }),
  }
  return { sessions, all }
}

function startBridge({ addon, url, home }, sessions) {
  const nothing = async () => null
  const host = {
    readCredential: async (name) => (name.endsWith('TOKEN') ? 'token' : null),
    listSessions: async () => ['session'],
    bind: async () => {},
    writeCredential: nothing,
    readFile: nothing,
    speak: nothing,
  }
  const settings = { homeserverUrl: url, userId: USER, roomId: ROOM, workspaceId: 'workspace' }
  return new addon.MatrixBridge({ dshHome: home, settings, host, sessions, log })
}

/** A restart that hands over one missed trigger for each unit of size. */
async function catchUp(job) {
  const { sessions, all } = standIn(job.size, (text) => text.split('<record ').length - 1)
  const first = startBridge(job, sessions)
  await until(async () => (await first.readiness()).state === 'bound')
  await first.stop()
  return async () => {
    const bridge = startBridge(job, sessions)
    await all
    return bridge
  }
}

async function startCrosstalk({ addon, home }, sessions, count) {
  const ids = Array.from({ length: count }, (_, index) => `session-${index}`)
  const host = { listSessions: async () => ids, wake: async () => {} }
  const node = new addon.CrosstalkNode({ dshHome: home, config: { maxAgentTurns: 1_000_000 }, host, sessions, log })
  // Polling the row's own list would read every heartbeat each time, and that cost would be counted.
  await until(() => namesIn(home, 'crosstalk/inbox').length === count)
  return { node, peers: await node.peers() }
}

/** Every conversation registers, and one of them writes to each of the others. */
function manyPeers(job) {
  const { sessions } = standIn()
  return async () => {
    const { node, peers } = await startCrosstalk(job, sessions, job.size)
    for (const { name } of peers.filter(({ cwd }) => !cwd.endsWith('session-0'))) {
      const call = { name: 'send_message', arguments: { to: name, message: 'Hello.' } }
      const { value } = await node.callTool('session-0', call, new job.addon.Cancellation())
      assert.equal(value.status, 'delivered')
    }
    return node
  }
}

/** A restart that hands over the mail that was held meanwhile. */
async function waitingFiles(job) {
  const { sessions, all } = standIn(job.size)
  const { node, peers } = await startCrosstalk(job, sessions, 1)
  await node.stop()
  const held = join(job.home, 'crosstalk/held', peers[0].ref)
  mkdirSync(held, { recursive: true, mode: 0o700 })
  const from = { name: 'sender-amber', ref: 'ct-0123456789abc', cwd: '/projects/sender' }
  for (let index = 0, sentAt = Date.now(); index < job.size; index++) {
    const id = `msg-${sentAt}-${String(index).padStart(8, '0')}`
    writeFileSync(join(held, `${id}.json`), JSON.stringify({ id, sentAt, from, text: `Message ${index}.` }))
  }
  return async () => {
    const { node } = await startCrosstalk(job, sessions, 1)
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
