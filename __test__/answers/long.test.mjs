// Answers that do not fit one event, and what they do to the account's allowance.
import assert from 'node:assert/strict'
import { test } from 'node:test'
import { ROOMS } from '../../harness/phone.mjs'
import { isSend } from '../../harness/proxy.mjs'
import { calling, owned, Room } from '../../harness/rooms.mjs'
import { startStockSynapse } from '../../harness/synapse.mjs'
import { until } from '../../harness/until.mjs'

const lines = (name, count) => Array.from({ length: count }, (_, at) => `let ${name}_${at} = *a * b; // # no title`)
const answer = (code) => `Before.\n\n\`\`\`rust\n${code.join('\n')}\n\`\`\`\n\nAfter, with $a*b*c$.`
const codeIn = ({ content }) =>
  content.formatted_body.match(/<code class="language-rust">([^]*?)\n<\/code>/)[1].split('\n')

for (const [kind, encrypted] of ROOMS) {
  test(`${kind}: code stays code in each part, and past three parts the whole is a file`, async (t) => {
    const { room, person } = await owned(t, { encrypted })
    const code = lines('short', 1500)
    await room.request([answer(code)])
    const last = await room.next(/After, with/)
    assert.match(last.content.formatted_body, /<p>After, with \$a\*b\*c\$\.<\/p>$/)
    const parts = (await room.sent()).filter(({ content }) => content.body?.includes('short_'))
    assert.ok(parts.length > 1)
    assert.deepEqual(parts.flatMap(codeIn), code)

    const whole = answer(lines('long', 6000))
    await room.request([whole])
    assert.equal(codeIn(await room.next(/long_0 /))[0], lines('long', 1)[0])
    const { content } = await room.next(/^The whole answer$/)
    assert.equal(String(await person.attachment(content)), whole)
  })
}

test('under stock limits answers keep their parts in order, and an approval goes before those that wait', async (t) => {
  const synapse = await startStockSynapse()
  t.after(() => synapse.stop())
  const bridge = await owned(t, { synapse, dsh: { plugins: ['guarded'] } })
  const { room, proxy, model } = bridge
  const other = await Room.served(bridge)
  const statuses = []
  proxy.hook = async (exchange) => {
    if (!isSend(exchange)) return
    const reply = await exchange.forward()
    statuses.push({ status: reply.status, approval: exchange.body.includes('Approval needed') })
    exchange.respond(reply)
  }
  const asking = model.hold()
  await other.pose()
  await asking.reached()
  const spending = { calls: Array.from({ length: 9 }, () => ({ name: 'matrix_send_message', args: { body: 'ping' } })) }
  const code = lines('part', 2200)
  await room.request([spending, answer(code)])
  await until(() => statuses.some(({ status }) => status === 429))
  const before = statuses.length
  asking.release(calling('guarded'))
  await other.next(/^Approval needed/)
  const ahead = statuses.slice(
    before,
    statuses.findIndex(({ status, approval }) => approval && status === 200),
  )
  assert.ok(ahead.filter(({ status }) => status === 200).length <= 1)
  await room.next(/After, with/, 60_000)
  assert.deepEqual((await room.sent()).filter(({ content }) => content.body?.includes('part_')).flatMap(codeIn), code)
})
