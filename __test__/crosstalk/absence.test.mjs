// Restarts, crashes and pauses: names stay, and mail waits.
import assert from 'node:assert/strict'
import { copyFileSync, mkdirSync, utimesSync } from 'node:fs'
import { join } from 'node:path'
import { test } from 'node:test'
import { host } from '../../harness/fixture.mjs'
import { namesIn, Peer } from '../../harness/peers.mjs'
import { scratch } from '../../harness/process.mjs'
import { until } from '../../harness/until.mjs'

async function twoHosts(t, workerOptions) {
  const homeDir = join(scratch('shared'), 'crosstalk')
  const options = () => ({ rows: { crosstalk: { config: { homeDir, heartbeatIntervalMs: 200, staleAfterMs: 2000 } } } })
  const [one, two] = await Promise.all([host(t, options()), host(t, options())])
  return { homeDir, sender: await Peer.join(one, 'sender'), worker: await Peer.join(two, 'worker', workerOptions) }
}

test('a stopped peer gets its mail in order when it is back, and then wakes with its own preset and model', async (t) => {
  const { sender, worker } = await twoHosts(t, { agentPreset: 'minimal' })
  const { dsh } = worker
  await dsh.rpc('session.selectModel', {
    sessionId: worker.sessionId,
    provider: 'deepseek-official',
    model: 'deepseek-v4-pro',
  })
  const before = await worker.ask()
  await dsh.stop()
  for (const body of ['one', 'two']) assert.match(await sender.tell(worker, body), /^queued: .*not running/)
  await dsh.start()
  await worker.received('two')
  assert.deepEqual(await worker.bodies(), ['one', 'two'])

  await dsh.restart()
  await until(() => worker.heartbeat())
  assert.ok((await sender.call('list_agents', { scope: 'peers' })).includes(`${worker.name} [ready]`))
  await sender.tell(worker, 'wake up')
  await worker.received('wake up')
  const after = dsh.model.requests.at(-1)
  assert.deepEqual([after.body.model, after.tools], ['deepseek-v4-pro', before.tools])

  dsh.rows.crosstalk.config.recallDays = 0
  await dsh.restart()
  await Peer.join(dsh, 'live')
  assert.equal(worker.heartbeat(), undefined)
})

test('a file that outlives its handoff opens no second turn, and one that waited survives SIGKILL', async (t) => {
  const { homeDir, sender, worker } = await twoHosts(t)
  const inbox = join(homeDir, 'inbox', worker.ref)
  const [first, second] = [worker.dsh.model.hold(), worker.dsh.model.hold()]
  await worker.prompt('long job')
  await first.reached()
  await sender.tell(worker, 'entered')
  const [name] = namesIn(inbox)
  const copy = join(scratch('copy'), name)
  copyFileSync(join(inbox, name), copy)
  await sender.tell(worker, 'waiting')
  first.release()
  await second.reached()
  await until(() => !namesIn(inbox).includes(name))

  await worker.dsh.stop('SIGKILL')
  mkdirSync(inbox, { recursive: true })
  copyFileSync(copy, join(inbox, name))
  await worker.dsh.start()
  await worker.received('waiting')
  assert.deepEqual(await worker.bodies(), ['entered', 'waiting'])
})

test('a paused process that is swept keeps its name and its mail; mail past holdHours expires, and the sender learns', async (t) => {
  const { homeDir, sender, worker } = await twoHosts(t)
  const held = join(homeDir, 'held', worker.ref)
  const age = (name, hours) => utimesSync(join(held, name), new Date(), new Date(Date.now() - hours * 3_600_000))
  worker.dsh.pause()
  assert.match(await sender.tell(worker, 'unread'), /^queued/)
  await until(() => !worker.heartbeat() && namesIn(held).length === 1)
  age(namesIn(held)[0], 8)
  worker.dsh.resume()
  await worker.received('unread')
  assert.equal((await until(() => worker.heartbeat())).name, worker.name)
  assert.match(await sender.tell(worker, 'watched again'), /^delivered/)

  await worker.dsh.stop()
  await sender.tell(worker, 'too late')
  const turns = sender.dsh.model.requests.length
  age(namesIn(held)[0], 25)
  assert.match(await sender.notice(/expired/), new RegExp(`message to ${worker.name} was not delivered`))
  assert.equal(sender.dsh.model.requests.length, turns + 1, 'the notice woke the sender')
  await until(() => namesIn(homeDir, 'receipts', sender.ref).length === 0)
})
