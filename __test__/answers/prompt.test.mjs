// The exact words that the model is given. `node --test --test-update-snapshots` rewrites the snapshots.
import assert from 'node:assert/strict'
import { test } from 'node:test'
import { Conversation } from '../../harness/conversation.mjs'
import { bound } from '../../harness/fixture.mjs'
import { since } from '../../harness/hosts.mjs'
import { replyingTo } from '../../harness/matrix.mjs'
import { owned, Room } from '../../harness/rooms.mjs'

const asText = { serializers: [(text) => text] }
const sections = ({ system }) => system.split('\n\n').filter((part) => /^(Matrix room|Messages from other)/.test(part))
const ownTools = ({ body }) => body.tools.map((tool) => tool.function).filter(({ name }) => name.startsWith('matrix_'))
const neutral = (text) =>
  text
    .replace(/@user-\w+/g, '@user')
    .replace(/\$[\w-]{43}/g, '$event')
    .replace(/ask-\w+/g, 'a question')
    .replace(/time="[^"]+"/g, 'time="…"')
    .replace(/now \w+day [-\d]{10} \d\d:\d\d [+-]\d\d:\d\d(.* is )[^\]]+/, 'now …$1…')
const envelopeIn = ({ prompt }) => prompt.match(/\[(dsh-)?matrix [^]*\[\/(dsh-)?matrix[^\]]*\]/)[0]

test('a room with an owner and a guest', async (t) => {
  const bridge = await owned(t)
  const room = await Room.served(bridge)
  const remark = await room.say('A remark.', {}, await room.admit('Bo'))
  await room.status({ private: false })
  const { request } = await room.ask(replyingTo(remark))
  t.assert.snapshot(sections(request).join('\n\n'), asText)
  t.assert.snapshot(neutral(envelopeIn(request)), asText)
  t.assert.snapshot(
    ownTools(request)
      .map((tool) => JSON.stringify(tool))
      .join('\n'),
    asText,
  )
})

for (const settings of [{}, { fallbackReply: true }, { reply: 'final', approveSends: true }]) {
  test(`the main room with ${JSON.stringify(settings)}`, async (t) => {
    const bridge = await bound(t, { settings })
    await bridge.delivered(await bridge.mention('A question.'))
    const request = bridge.model.requests.at(-1)
    t.assert.snapshot(`${sections(request).at(-1)}\n\n${neutral(envelopeIn(request))}`, asText)
  })
}

// The bound is about 900 tokens, at the ratio that docs/tools.md gives.
test('what the plugin adds to each request stays small', { skip: since('0.1.2') }, async (t) => {
  const size = ({ system, body }) => system.length + JSON.stringify(body.tools).length
  const { room, dsh, workspace } = await owned(t)
  const { request } = await room.ask()
  await dsh.patch({ rows: { crosstalk: { disabled: true } } })
  const bare = await (await Conversation.create(dsh, workspace)).ask()
  await dsh.patch({ rows: { crosstalk: { disabled: false } } })
  assert.ok(size(request) - size(bare) < 3400, `${size(request) - size(bare)} characters`)
})
