// Failures of the model and of the homeserver, which take DSH or the bridge several tries.
import assert from 'node:assert/strict'
import { test } from 'node:test'
import { bound } from '../../harness/fixture.mjs'
import { inJournal } from '../../harness/journal.mjs'
import { calling, echo, owned } from '../../harness/rooms.mjs'
import { until } from '../../harness/until.mjs'

test('a full context and a failing service each have their own notice', async (t) => {
  const { room, model } = await owned(t)
  for (const [failure, notice] of [
    [{ status: 400, message: "This model's maximum context length is 9 tokens" }, /too long for the model.*!compact/],
    [{ status: 503 }, /service is failing/],
  ]) {
    model.handler = () => failure
    await room.pose()
    await room.next(notice, 90_000)
  }
  model.handler = echo
  assert.deepEqual(await room.rest(), [])
})

test('an answer outlasts an hour without the homeserver, and a kill in it', async (t) => {
  const { room, model, proxy, dsh } = await owned(t, { dsh: {} })
  const turn = model.hold()
  await room.pose()
  await turn.reached()
  const conversation = await room.conversation()
  proxy.hook = (exchange) => exchange.path.includes('/send/') && exchange.drop()
  turn.release('Worth the wait.')
  await conversation.idle()
  await until(async () => (await room.status()).counters.sendsPending === 1)
  await proxy.close()
  await dsh.stop('SIGKILL')
  inJournal(dsh, "UPDATE outbox SET send = json_set(send, '$.created', ?)", BigInt(Date.now() - 3_700_000))
  await dsh.start()
  await dsh.status({ detail: 'server-unreachable' })
  proxy.hook = undefined
  await proxy.reopen()
  await room.next(/^Worth the wait\.$/)
  assert.deepEqual(await room.rest(), [])
})

test('under fallbackReply a reaction alone does not take the answer’s place', async (t) => {
  const bridge = await bound(t, { settings: { fallbackReply: true, reactions: true } })
  const eventId = await bridge.say('look here')
  bridge.model.script('what is it', calling('matrix_react', { eventId, key: '👀' }), 'A feather.')
  await bridge.mention('what is it')
  await until(async () => (await bridge.sent()).some(({ content }) => content.body === 'A feather.'))
})
