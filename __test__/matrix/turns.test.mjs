// Messages that arrive while the conversation is busy.
import assert from 'node:assert/strict'
import { test } from 'node:test'
import { bound } from '../../harness/fixture.mjs'
import { until } from '../../harness/until.mjs'

const ids = (records) => records.map(({ eventId }) => eventId)

async function busy(t) {
  const bridge = await bound(t)
  const turn = bridge.model.hold()
  const first = await bridge.mention('a long job')
  await turn.reached()
  const waiting = (count) =>
    until(async () => (await bridge.dsh.readiness()).counters.waiting >= count, `${count} waiting messages`)
  return { bridge, turn, first, waiting }
}

test('triggers behind a running turn share the next one', async (t) => {
  const { bridge, turn, first, waiting } = await busy(t)
  const later = [await bridge.mention('one'), await bridge.mention('two'), await bridge.mention('three')]
  await waiting(3)
  turn.release()

  assert.equal((await bridge.delivered(later[2])).trigger, later[2])
  assert.deepEqual(
    (await bridge.envelopes()).map(({ records }) => ids(records)),
    [[first], later],
  )
})

test('triggers that do not fit one envelope take further turns, whole and in order', async (t) => {
  const { bridge, turn, waiting } = await busy(t)
  const bodies = ['a', 'b', 'c', 'd'].map((letter) => letter.repeat(6_000))
  for (const body of bodies) await bridge.mention(body)
  await waiting(4)
  turn.release()

  assert.deepEqual(
    (await bridge.settle()).slice(1).map(({ text }) => text),
    bodies,
  )
  assert.ok((await bridge.envelopes()).every(({ text }) => text.length <= 16_000))
})

const ENDINGS = {
  'is stopped by the user': ({ bridge }) => bridge.conversation.cancel(),
  fails: ({ turn }) => turn.release({ status: 400 }),
}

for (const [ending, end] of Object.entries(ENDINGS)) {
  test(`a waiting message is delivered once when the turn before it ${ending}`, async (t) => {
    const { bridge, turn, first, waiting } = await busy(t)
    const second = await bridge.mention('next')
    await waiting(1)
    await end({ bridge, turn })
    await bridge.delivered(second)
    assert.deepEqual(ids(await bridge.settle()), [first, second])
  })
}

test('a trigger waits for a turn that the user started in DSH', async (t) => {
  const bridge = await bound(t)
  const turn = bridge.model.hold()
  await bridge.conversation.prompt('my own question')
  await turn.reached()
  const trigger = await bridge.mention('and mine')
  await until(async () => (await bridge.dsh.readiness()).counters.waiting === 1)
  assert.deepEqual(await bridge.envelopes(), [])
  turn.release()
  await bridge.delivered(trigger)
})
