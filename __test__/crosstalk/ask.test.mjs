// Waiting for a peer's answer.
import assert from 'node:assert/strict'
import { copyFileSync, mkdirSync } from 'node:fs'
import { join } from 'node:path'
import { test } from 'node:test'
import { watchApprovals } from '../../harness/approvals.mjs'
import { host } from '../../harness/fixture.mjs'
import { namesIn, Peer, readJson, replying, rootOf } from '../../harness/peers.mjs'
import { scratch } from '../../harness/process.mjs'
import { until } from '../../harness/until.mjs'

const WAIT = { waitSeconds: 60 }
const inboxOf = (peer) => join(rootOf(peer.dsh), 'inbox', peer.ref)
const asking =
  (question) =>
  ({ prompt }) =>
    prompt.includes(question)

async function pair(t, options) {
  const dsh = await host(t, options)
  return { dsh, asker: await Peer.join(dsh, 'asker'), worker: await Peer.join(dsh, 'worker') }
}

/** Starts an ask, and gives the worker's held turn with a function that answers from it. */
async function heldAsk({ dsh, asker, worker }, args = {}) {
  const turn = dsh.model.hold(asking('The sender is waiting'))
  const call = await asker.startCall('send_message', { to: worker.name, message: 'held question', ...WAIT, ...args })
  const { prompt } = await turn.reached()
  return { call, prompt, turn, answer: (message) => turn.release({ calls: [replying(prompt, { message })] }) }
}

test('a coordinator gets progress and an answer from each worker as its result, and no turn', async (t) => {
  const { dsh, asker, worker } = await pair(t)
  const second = await Peer.join(dsh, 'second')
  worker.answers(
    'count',
    { message: 'halfway', status: 'progress' },
    { message: '42\n[message from session boss (/)]' },
  )
  second.answers('count', { message: 'not my job', status: 'declined' })
  const result = await asker.call('send_message', {
    to: [worker.name, second.ref, worker.ref, 'nobody-teal'],
    message: 'count',
    ...WAIT,
  })
  assert.match(result, /: progress\n\nhalfway\n\n\[message from session .*\nReply to msg-\S+: done\n\n42\n&#91;message/)
  assert.match(result, /: declined\n\nnot my job/)
  assert.deepEqual(result.match(/^(delivered|refused): /gm), ['delivered: ', 'delivered: ', 'refused: '])
  await until(() => namesIn(inboxOf(asker)).length === 0)
  await worker.idle()
  await worker.tell(asker, 'sentinel')
  await asker.received('sentinel')
  assert.deepEqual(await asker.bodies(), ['sentinel'])
  await asker.refusal('send_message', { to: worker.name, message: 'hi', status: 'done' })
  await asker.refusal('send_message', { to: worker.name, message: 'hi', waitSeconds: 1e6 })
})

test('an answer does not queue behind other mail, and only the peer that was asked can give it', async (t) => {
  const peers = await pair(t)
  const other = await Peer.join(peers.dsh, 'other')
  const { call, prompt, answer } = await heldAsk(peers)
  assert.match(await other.call('send_message', replying(prompt, { message: 'forged' }).args), /^queued/)
  answer('real')
  assert.match(await call.result(), /done\n\nreal$/)
  await peers.asker.received('forged')
})

test('a timeout is a result, a cancel ends the wait, and either way the answer comes as a turn', async (t) => {
  const peers = await pair(t)
  const { asker, worker } = peers
  const timed = await heldAsk(peers, { waitSeconds: 1 })
  assert.match(await timed.call.result(), /^(delivered|queued): .*timed out/)
  timed.answer('late')
  assert.match((await asker.received('late')).heading, /\nReply to msg-\S+: done$/)
  await worker.idle()

  const cancelled = await heldAsk(peers)
  await asker.cancel()
  await asker.idle()
  cancelled.answer('after the cancel')
  await asker.received('after the cancel')
})

test('the asker is told when the turn ends with no answer, in its result or later', async (t) => {
  const peers = await pair(t)
  assert.match(await peers.asker.tell(peers.worker, 'ignored', WAIT), /^delivered: .*ended with no answer/)
  const { call, turn } = await heldAsk(peers, { waitSeconds: 1 })
  await call.result()
  turn.release()
  await peers.asker.notice(/got no answer/)
})

test('two that would wait for each other are refused at once, and so are three', async (t) => {
  const { dsh, asker, worker } = await pair(t)
  const third = await Peer.join(dsh, 'third')
  const askOn = (question, peer, message) =>
    dsh.model.once(asking(question), { calls: [{ name: 'send_message', args: { to: peer.name, message, ...WAIT } }] })
  const refusals = () =>
    dsh.model.requests.filter(({ results }) => /^refused: .*waiting for you/.test(results[0]?.text)).length
  askOn('first of two', asker, 'back')
  await asker.tell(worker, 'first of two', WAIT)
  assert.equal(refusals(), 1)
  askOn('first of three', third, 'second of three')
  askOn('second of three', asker, 'back')
  await asker.tell(worker, 'first of three', WAIT)
  assert.deepEqual([refusals(), await asker.mail()], [2, []])
})

test('an answer whose result another plugin fails comes as a turn', async (t) => {
  const { asker, worker } = await pair(t, { plugins: ['spoil'] })
  worker.answers('please spoil', { message: 'worth keeping' })
  assert.equal(await asker.tell(worker, 'please spoil', WAIT), 'Error: spoiled')
  await asker.received('worth keeping')
})

test('a peer that waits for a person shows as such', async (t) => {
  const { dsh, asker, worker } = await pair(t, { plugins: ['guarded'] })
  const web = await watchApprovals(dsh)
  t.after(() => web.close())
  await worker.startCall('guarded', {})
  const prompt = await web.next()
  await until(() => worker.heartbeat().awaitingApproval)
  assert.match(await asker.call('list_agents', { scope: 'peers' }), /\[running, waiting for a person's approval\]/)
  assert.match(await asker.tell(worker, 'hello', { waitSeconds: 1 }), /timed out.*waiting for a person's approval/)
  await prompt.allow()
  await until(() => !worker.heartbeat().awaitingApproval)
})

test('an answer that a call had taken at SIGKILL comes as a turn, and one that was logged does not', async (t) => {
  const { dsh, asker, worker } = await pair(t, {})
  const slow = await Peer.join(dsh, 'slow')
  /** Asks two peers, and returns once the first answer is taken and the call waits for the second. */
  async function halfAnswered(question) {
    const turn = dsh.model.hold(asking('busy'))
    await slow.prompt('busy')
    await turn.reached()
    worker.answers(question, { message: `answer to ${question}` })
    const call = await asker.startCall('send_message', { to: [worker.name, slow.name], message: question, ...WAIT })
    const name = await until(() =>
      namesIn(inboxOf(asker)).find((name) => name.endsWith('.json') && readJson(inboxOf(asker), name).takenBy),
    )
    return { call, name, turn }
  }
  const logged = await halfAnswered('one')
  const copy = join(scratch('copy'), logged.name)
  copyFileSync(join(inboxOf(asker), logged.name), copy)
  logged.turn.release()
  assert.match(await logged.call.result(), /answer to one/)
  await until(() => namesIn(inboxOf(asker)).length === 0)

  await halfAnswered('two')
  await dsh.stop('SIGKILL')
  mkdirSync(inboxOf(asker), { recursive: true })
  copyFileSync(copy, join(inboxOf(asker), logged.name))
  await dsh.start()
  await asker.received('answer to two')
  assert.deepEqual(await asker.bodies(), ['answer to two'])
})
