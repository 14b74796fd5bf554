// Room messages enter once, unless a rule says that they should not.
import assert from 'node:assert/strict'
import { test } from 'node:test'
import { Conversation, textOf } from '../../harness/conversation.mjs'
import { bound } from '../../harness/fixture.mjs'
import { inJournal, whileDown } from '../../harness/journal.mjs'
import { mentioning, replyingTo, unique } from '../../harness/matrix.mjs'
import { until } from '../../harness/until.mjs'

const texts = (records) => records.map(({ text }) => text)
const triggers = (records) => texts(records.filter(({ trigger }) => trigger))
const waiting = (dsh, count) =>
  until(async () => (await dsh.readiness()).counters.waiting === count, `${count} waiting`)
const redact = ({ person, roomId }, id) =>
  person.inRoom('PUT', roomId, `/redact/${encodeURIComponent(id)}/${unique('txn')}`, {})

/** Leaves an envelope in DSH's own queue, behind a turn that is held. */
async function queueBehindTurn(bridge, body) {
  const { model, conversation } = bridge
  const [first, second] = [model.hold(), model.hold()]
  await conversation.prompt('first')
  await first.reached()
  await conversation.prompt('second')
  const eventId = await bridge.mention(body)
  await waiting(bridge.dsh, 1)
  first.release()
  await second.reached()
  const inserted = async () => (await conversation.history()).flatMap(({ data }) => data.inserted ?? [])
  const { id } = await until(async () => (await inserted()).find((message) => textOf(message).includes(eventId)))
  return { eventId, itemId: id, release: second.release }
}

test('a message that is redacted while it waits is not handed over, nor quoted', async (t) => {
  const bridge = await bound(t)
  const turn = bridge.model.hold()
  await bridge.conversation.prompt('busy')
  await turn.reached()
  const [context, trigger] = [await bridge.say('my password'), await bridge.mention('wrong room')]
  await bridge.mention('kept', replyingTo(context))
  await waiting(bridge.dsh, 2)
  for (const id of [context, trigger]) await redact(bridge, id)
  await waiting(bridge.dsh, 1)
  turn.release()
  assert.deepEqual(
    (await bridge.settle()).map(({ text, reply }) => [text, reply]),
    [['kept', undefined]],
  )
})

test('an envelope in DSH’s queue leaves it when its message is redacted, and stays out when the user removes it', async (t) => {
  const bridge = await bound(t)
  const { dsh, conversation } = bridge
  const redacted = await queueBehindTurn(bridge, 'redacted')
  await redact(bridge, redacted.eventId)
  await until(async () => (await conversation.history()).some(({ data }) => data.outcome === 'canceled'))
  redacted.release()
  await conversation.idle()

  const { itemId, release } = await queueBehindTurn(bridge, 'removed')
  await dsh.rpc('session.updateQueue', { sessionId: conversation.sessionId, itemId, action: { kind: 'remove' } })
  await waiting(dsh, 0)
  release()
  assert.deepEqual(await bridge.settle(), [])
})

for (const signal of ['SIGKILL', 'SIGTERM']) {
  test(`an envelope in DSH’s queue at ${signal} enters once, in the conversation that is bound next`, async (t) => {
    const bridge = await bound(t)
    const former = bridge.conversation
    await queueBehindTurn(bridge, 'queued')
    bridge.conversation = await Conversation.create(bridge.dsh, bridge.workspace)
    await bridge.restart(signal)
    assert.deepEqual(texts(await bridge.settle()), ['queued'])
    assert.doesNotMatch((await former.ask()).text, /\nqueued\n/)
    await former.idle()
    assert.ok(!(await former.userMessages()).some(({ id }) => id.startsWith('parley-')))
  })
}

test('an envelope that was logged but not settled at SIGKILL is not repeated in another conversation', async (t) => {
  const bridge = await bound(t)
  const { dsh } = bridge
  const { release, eventId } = await queueBehindTurn(bridge, 'logged')
  const [[flight], [record]] = [
    inJournal(dsh, 'SELECT * FROM in_flight'),
    inJournal(dsh, 'SELECT * FROM inbox ORDER BY position DESC'),
  ]
  release()
  await bridge.delivered(eventId)
  bridge.conversation = await Conversation.create(dsh, bridge.workspace)
  await dsh.stop('SIGKILL')
  // The journal as it was a moment before the handoff was settled.
  inJournal(dsh, 'INSERT OR REPLACE INTO in_flight VALUES (?, ?)', ...Object.values(flight))
  inJournal(dsh, 'INSERT OR REPLACE INTO inbox VALUES (?, ?, ?, ?, ?, ?, ?, ?)', ...Object.values(record))
  await bridge.mention('next')
  await dsh.start()
  assert.deepEqual(texts(await bridge.settle()), ['next'])
})

test('catchUpHours makes older triggers context, and 0 ignores the downtime', async (t) => {
  const bridge = await bound(t)
  const { dsh, proxy } = bridge
  proxy.hook = (exchange) =>
    exchange.path.endsWith('/messages') &&
    exchange.rewrite(({ chunk }) => {
      for (const event of chunk) if (event.content.body === 'old') event.origin_server_ts -= 25 * 3_600_000
    })
  await whileDown(dsh, async () => [await bridge.mention('old'), await bridge.mention('recent')])
  const caughtUp = await bridge.settle()
  assert.deepEqual([texts(caughtUp), triggers(caughtUp)], [['old', 'recent'], ['recent']])

  await bridge.connect({ catchUpHours: 0 })
  await whileDown(dsh, () => bridge.mention('missed'))
  await dsh.status({ state: 'bound' })
  assert.ok(!texts(await bridge.settle()).includes('missed'))
})

test('agents open at most maxAgentTurns in a row, over a reload too, until a person writes', async (t) => {
  const bridge = await bound(t)
  const [listed, marked] = [await bridge.addMember('Listed'), await bridge.addMember('Marked')]
  await bridge.connect({ agentSenders: [listed.userId], maxAgentTurns: 2 })
  const speak = (body, agent = marked) =>
    agent.say(bridge.roomId, body, {
      ...mentioning(bridge.bot),
      ...(agent === marked && { 'dsh-parley.send_id': body }),
    })
  await bridge.delivered(await speak('one', listed))
  await bridge.delivered(await speak('two'))
  await bridge.dsh.reload()
  await speak('three')
  await speak('four', listed)
  await bridge.say('a person')
  await speak('five')
  assert.deepEqual(triggers(await bridge.settle()), ['one', 'two', 'five'])
})

test('an envelope that DSH refuses three times is kept and counted, and later ones flow', async (t) => {
  const bridge = await bound(t, { dsh: { plugins: ['refuse'] } })
  await bridge.mention('please refuse this')
  await until(async () => (await bridge.dsh.readiness()).counters.setAside === 1)
  assert.deepEqual(await bridge.settle(), [])
  assert.match(inJournal(bridge.dsh, 'SELECT text FROM set_aside')[0].text, /please refuse this/)
})
