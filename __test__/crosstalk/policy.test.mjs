// Config, the allowlist, the loop guard and the limits.
import assert from 'node:assert/strict'
import { mkdirSync, writeFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { test } from 'node:test'
import { host } from '../../harness/fixture.mjs'
import { since } from '../../harness/hosts.mjs'
import { heartbeats, namesIn, Peer, rootOf, writeAtomically } from '../../harness/peers.mjs'
import { until } from '../../harness/until.mjs'

async function configure(dsh, config, ...peers) {
  await dsh.patch({ rows: { crosstalk: { config } } })
  await until(() => peers.every((peer) => peer.heartbeat()))
}

test('the allowlist admits by name or directory, and tells the rest', async (t) => {
  const dsh = await host(t)
  const [worker, named, nearby, stranger] = await Promise.all(
    ['worker', 'named', 'nearby', 'stranger'].map((folder) => Peer.join(dsh, folder)),
  )
  await configure(
    dsh,
    { mode: 'allowlist', allowlist: [named.name, `${dirname(nearby.cwd)}/*`], notifyUser: false },
    worker,
  )
  assert.match(await stranger.tell(worker, 'stranger'), /^refused: .*allowlist/)
  for (const [sender, body] of [
    [named, 'named'],
    [nearby, 'nearby'],
  ]) {
    await sender.tell(worker, body, { summary: 'quietly' })
    assert.deepEqual((await worker.received(body)).source, {
      ...(since('0.2.1') ? { kind: 'plugin:crosstalk' } : { kind: 'plugin', plugin: 'crosstalk' }),
      form: 'notice',
      summary: 'quietly',
    })
  }
  assert.deepEqual(await worker.bodies(), ['named', 'nearby'])
})

test('two agents that answer each other stop at maxAgentTurns, over a restart too, until a human writes', async (t) => {
  const dsh = await host(t)
  await configure(dsh, { maxAgentTurns: 3 })
  const [left, right] = [await Peer.join(dsh, 'left'), await Peer.join(dsh, 'right')]
  dsh.model.handler = ({ prompt }) => {
    const [, to, count] = prompt.match(/\[message from session (\S+) .*\n\nball (\d+)/) ?? []
    return to && { calls: [{ name: 'send_message', args: { to, message: `ball ${Number(count) + 1}` } }] }
  }
  const held = () => namesIn(rootOf(dsh), 'held', right.ref).length === 1
  await left.tell(right, 'ball 1')
  await until(held)
  await until(() => dsh.model.requests.some(({ results }) => /^held: .*human prompt/.test(results[0]?.text)))
  assert.deepEqual(await right.bodies(), ['ball 1', 'ball 3', 'ball 5'])

  dsh.model.handler = undefined
  await dsh.restart()
  await until(() => namesIn(rootOf(dsh), 'receipts', left.ref).some((name) => name.includes('LoopGuard')))
  assert.equal((await right.bodies()).length, 3)
  await right.ask()
  await right.received('ball 7')
})

test('a full mailbox refuses at once', async (t) => {
  const dsh = await host(t)
  const sender = await Peer.join(dsh, 'sender')
  const [root, ref] = [rootOf(dsh), 'ct-0123456789abc']
  writeAtomically(join(root, 'registry', `${ref}.json`), { ...sender.heartbeat(), name: 'hoarder', ref })
  mkdirSync(join(root, 'inbox', ref))
  for (let count = 0; count < 10_000; count++) writeFileSync(join(root, 'inbox', ref, `${count}.json`), '')
  assert.match(await sender.tell('hoarder', 'one more'), /^refused: .*full/)
})

test('name and cwd are advertised, and bad config names its key while DSH runs on', async (t) => {
  const dsh = await host(t, {})
  const first = await Peer.join(dsh, 'first')
  const second = await Peer.join(dsh, 'second')
  await configure(dsh, { name: 'boss', cwd: '~/repo' }, first, second)
  const beats = heartbeats(rootOf(dsh))
  assert.match(
    beats
      .map(({ name }) => name)
      .sort()
      .join(),
    /^boss,boss-[a-z]+$/,
  )
  assert.equal(beats[0].cwd, join(process.env.HOME, 'repo'))

  await configure(dsh, { inboxPollMs: 'fast' })
  await until(() => /inboxPollMs must be a number/.test(dsh.output))
  await first.ask()
})
