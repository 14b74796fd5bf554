// Real DSH's boot with 2,000 conversations that threads have made, beside the same home with both rows turned off.
import assert from 'node:assert/strict'
import { TOKEN } from '../../../harness/bridge.mjs'
import { createWorkspace } from '../../../harness/conversation.mjs'
import { Dsh } from '../../../harness/dsh.mjs'
import { startModel } from '../../../harness/model.mjs'
import { roomIdOf, startHomeserver, USER } from '../../scale/homeserver.mjs'
import { alternate } from '../trial.mjs'
import { bootOf, reports, ROUNDS_PER_REPEAT } from './dsh.mjs'

const ROOMS = 20
const THREADS = 100
/** DSH keeps each conversation that it has loaded, and gets slower with them. */
const THREADS_PER_BOOT = 10

async function fill(host, server) {
  const { workspaceId } = await createWorkspace(host)
  const rooms = Object.fromEntries(Array.from({ length: ROOMS }, (_, room) => [roomIdOf(room), {}]))
  rooms['*'] = { threadConversations: true, guests: 'full', reply: 'tools', typing: false }
  const settings = { homeserverUrl: server.url, userId: USER, workspaceId, rooms }
  await host.status({ error: undefined })
  assert.deepEqual(await host.rpc('save', { settings, credentials: { [TOKEN]: 'token' } }, '/dsh-matrix'), {})
  for (let thread = 0; thread < THREADS; thread++) {
    if (thread % THREADS_PER_BOOT === 0) await host.restart().then(() => host.status({ state: 'bound' }))
    const ended = reports(host, 'ended').length + ROOMS
    const relation = { 'm.relates_to': { rel_type: 'm.thread', event_id: `$root${thread}` } }
    for (let room = 0; room < ROOMS; room++) server.say(room, `Topic ${thread}.`, relation)
    await host.child.until(() => reports(host, 'ended').length >= ended, 'the turns ended')
  }
  assert.equal((await host.rpc('session.list')).items.length, ROOMS * THREADS)
}

export async function conversations({ repeats }) {
  const [model, server] = [await startModel(), await startHomeserver({ rooms: ROOMS })]
  const host = await Dsh.create({ model, plugins: ['stopwatch'] })
  await fill(await host.start(), server)
  const runs = await alternate(repeats * ROUNDS_PER_REPEAT, {
    parley: () => bootOf(host, false),
    without: () => bootOf(host, true),
  })
  await host.stop()
  await Promise.all([server.close(), model.close()])
  return runs
}
