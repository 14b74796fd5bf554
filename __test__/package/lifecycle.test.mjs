// What the addon leaves behind when its rows or its host end, as /proc shows it.
import assert from 'node:assert/strict'
import { readdirSync, readFileSync, readlinkSync } from 'node:fs'
import { test } from 'node:test'
import { bound } from '../../harness/fixture.mjs'
import { Peer } from '../../harness/peers.mjs'
import { isSync } from '../../harness/proxy.mjs'
import { until } from '../../harness/until.mjs'

const LIMIT_MS = 2000
const ROWS = ['dsh-matrix', 'crosstalk']
const linux = { skip: process.platform !== 'linux' && 'it reads /proc' }

function readEach(folder, read) {
  return readdirSync(folder).flatMap((name) => {
    try {
      return read(`${folder}/${name}`)
    } catch {
      // It ended since the listing.
      return []
    }
  })
}

const text = (path) => readFileSync(path, 'utf8')
const threads = ({ child }) => readEach(`/proc/${child.pid}/task`, (path) => text(`${path}/comm`).trim())
const descriptors = ({ child }) => readEach(`/proc/${child.pid}/fd`, readlinkSync)
// Later releases lock each live conversation's log themselves.
const isDshs = (info) => readlinkSync(info.replace('fdinfo', 'fd')).endsWith('/session.lock')
const locks = ({ child }) =>
  readEach(`/proc/${child.pid}/fdinfo`, (path) => (!isDshs(path) && text(path).match(/^lock:.*/gm)) || [])
const ourThreads = (dsh) => threads(dsh).filter((name) => /^(parley|notify-rs)/.test(name))

const isLongPoll = (exchange) => exchange.open && isSync(exchange) && Number(exchange.query.get('timeout')) > LIMIT_MS
const longPoll = ({ proxy }) => until(() => proxy.requests.find(isLongPoll), 'a long poll')

async function promptly(action) {
  const start = performance.now()
  const result = await action()
  const took = Math.round(performance.now() - start)
  assert.ok(took < LIMIT_MS, `it took ${took} ms`)
  return result
}

test('disposal in a long poll hangs up at once and frees every thread and lock', linux, async (t) => {
  const bridge = await bound(t)
  const { dsh } = bridge
  const poll = await longPoll(bridge)
  assert.notDeepEqual(locks(dsh), [])
  assert.notDeepEqual(ourThreads(dsh), [])

  await promptly(async () => {
    await dsh.setDisabled(ROWS, true)
    await until(() => !poll.open && !locks(dsh).length && !ourThreads(dsh).length, 'the poll, locks and threads to end')
  })
  await dsh.setDisabled(ROWS, false)
  await dsh.status({ state: 'bound' })
})

test('20 reloads of both rows add no thread or descriptor', linux, async (t) => {
  const bridge = await bound(t)
  const { dsh } = bridge
  const [sender, receiver] = [await Peer.join(dsh, 'sender'), await Peer.join(dsh, 'receiver')]
  const usage = () => ({ threads: threads(dsh), descriptors: descriptors(dsh) })
  const reload = async () => {
    await dsh.setDisabled(ROWS, true)
    await dsh.setDisabled(ROWS, false)
    await dsh.status({ state: 'bound' })
    await longPoll(bridge)
  }
  const use = async (body) => {
    await bridge.delivered(await bridge.mention(body))
    await sender.tell(receiver, body)
    await receiver.received(body)
  }

  await reload()
  await use('before')
  const before = usage()
  for (let round = 0; round < 20; round++) await reload()
  await use('after')
  // Idle connections and pool threads go by themselves; a leak does not.
  await until(
    () => Object.entries(usage()).every(([kind, now]) => now.length <= before[kind].length),
    () => `no more than ${JSON.stringify(before)}; it is ${JSON.stringify(usage())}`,
  )
  assert.deepEqual(await receiver.bodies(), ['before', 'after'])
})

test('a host that ends in mid-sync does not abort, and the next one takes over', async (t) => {
  const bridge = await bound(t, { dsh: { plugins: ['exit'] } })
  const { dsh, proxy } = bridge
  const endings = [
    { code: 0, end: () => dsh.child.signal('SIGTERM') },
    // The host ends before it can answer.
    { code: 7, end: () => dsh.rpc('now', { code: 7 }, '/test-exit').catch(() => {}) },
  ]
  for (const { code, end } of endings) {
    const body = `sent before exit ${code}`
    let answer
    proxy.hook = async (exchange) => {
      if (!isSync(exchange)) return
      const reply = await exchange.forward()
      if (!reply.body.includes(body)) return exchange.respond(reply)
      await new Promise((resolve) => (answer = () => resolve(exchange.respond(reply))))
    }
    proxy.dropOpen()
    await longPoll(bridge)
    const eventId = await bridge.mention(body)
    await until(() => answer, 'the sync that carries the message')
    proxy.hook = undefined

    const ending = await promptly(() => {
      answer()
      end()
      return dsh.child.ended
    })
    assert.deepEqual(ending, { code, signal: null })
    await dsh.start()
    await dsh.status({ state: 'bound' })
    assert.equal((await bridge.settle()).filter((record) => record.eventId === eventId).length, 1)
  }
  assert.doesNotMatch(dsh.output, /panicked|FATAL/)
})
