// Commands, the fallback reply, typing and receipts.
import assert from 'node:assert/strict'
import { test } from 'node:test'
import { bound } from '../../harness/fixture.mjs'
import { whileDown } from '../../harness/journal.mjs'
import { FINAL_TEXT } from '../../harness/model.mjs'
import { ROOMS, withApprover } from '../../harness/phone.mjs'
import { until } from '../../harness/until.mjs'

const bodies = (events) => events.map(({ content }) => content.body)

for (const [kind, encrypted] of ROOMS) {
  test(`${kind}: an approver can ask the status, steer and stop`, async (t) => {
    const bridge = await withApprover(t, { encrypted, settings: { fallbackReply: true } })
    const { model, conversation } = bridge
    await bridge.say('!status')
    await bridge.next(/^The agent is idle\.$/)

    const first = model.hold()
    await conversation.prompt('a private job')
    await first.reached()
    await bridge.say('!status')
    await bridge.next(/^The agent is thinking\. The turn began \d+ s ago\.$/)
    await bridge.say('!steer use tabs')
    await bridge.next(/next step/)
    first.release()
    assert.equal(await conversation.turnEnd('a private job'), 'completed')
    assert.match(model.requests.at(-1).prompt, /Speaker: Ada .*\nuse tabs\n/)
    assert.equal((await conversation.history()).filter(({ type }) => type === 'turn/start').length, 2)

    const second = model.hold()
    await bridge.mention('endless')
    await second.reached()
    await bridge.say('!stop')
    await bridge.next(/^Stopped\.$/)
    assert.equal(await conversation.turnEnd('endless'), 'aborted')
    await conversation.idle()
    assert.ok(!bodies(await bridge.settleSends()).includes(FINAL_TEXT), 'a steered or stopped turn was posted')
  })

  test(`${kind}: the final text is posted only when a turn that the room opened sent nothing`, async (t) => {
    const bridge = await bound(t, { encrypted, settings: { fallbackReply: true } })
    const { model } = bridge
    await bridge.conversation.ask('private')
    model.once(() => true, { calls: [{ name: 'matrix_send_message', args: { body: 'sent by the tool' } }] })
    await bridge.delivered(await bridge.mention('one'))
    model.once(() => true, 'hello @room')
    await bridge.delivered(await bridge.mention('two'))
    const sent = await bridge.settleSends()
    assert.deepEqual(bodies(sent), ['sent by the tool', 'hello @room'])
    assert.deepEqual(sent[1].content['m.mentions'], {})
  })
}

test('a command from another member is a message, and one from the downtime is not obeyed', async (t) => {
  const bridge = await withApprover(t)
  const turn = bridge.model.hold()
  await bridge.conversation.prompt('keep going')
  await turn.reached()
  await (await bridge.addMember('Bo')).say(bridge.roomId, '!stop')
  await bridge.say('!status')
  await bridge.next(/thinking/)
  await whileDown(bridge.dsh, () => bridge.say('!stop'))
  await bridge.next(/was ignored/)
  turn.release()
  assert.equal(await bridge.conversation.turnEnd('keep going'), 'completed')
  assert.deepEqual(
    (await bridge.settle()).map(({ text }) => text),
    ['!stop'],
  )
})

test('typing is shown for the room’s turns and cleared however they end; a failure gets one notice', async (t) => {
  const bridge = await bound(t, { settings: { typing: true } })
  const { model, conversation, proxy, person, roomId, bot } = bridge
  const ephemeral = async (type) => {
    const { rooms } = await person.request('GET', '/sync')
    return rooms.join[roomId].ephemeral.events.find((event) => event.type === type)?.content
  }
  const typing = (expected) =>
    until(async () => ((await ephemeral('m.typing'))?.user_ids.includes(bot.userId) ?? false) === expected)
  await conversation.ask('private')
  assert.ok(!proxy.requests.some(({ path }) => path.includes('/typing/')))

  for (const end of [
    (turn) => turn.release(),
    (turn) => turn.release({ status: 400 }),
    () => conversation.cancel(),
    () => bridge.dsh.stop(),
  ]) {
    await conversation.idle()
    const turn = model.hold()
    const eventId = await bridge.mention('work')
    await typing(true)
    await until(async () => (await ephemeral('m.receipt'))?.[eventId]?.['m.read'][bot.userId])
    await turn.reached()
    const asked = proxy.requests.length
    await end(turn)
    await until(() => proxy.requests.slice(asked).some(({ body }) => body.includes('"typing":false')))
    await typing(false)
  }
  assert.deepEqual(bodies(await bridge.sent()), ["The agent's turn failed. DSH shows why."])
})
