// Failures of the model, which take DSH several tries.
import assert from 'node:assert/strict'
import { test } from 'node:test'
import { bound } from '../../harness/fixture.mjs'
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

test('under fallbackReply a reaction alone does not take the answer’s place', async (t) => {
  const bridge = await bound(t, { settings: { fallbackReply: true, reactions: true } })
  const eventId = await bridge.say('look here')
  bridge.model.script('what is it', calling('matrix_react', { eventId, key: '👀' }), 'A feather.')
  await bridge.mention('what is it')
  await until(async () => (await bridge.sent()).some(({ content }) => content.body === 'A feather.'))
})
