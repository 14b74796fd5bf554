// Answers that do not fit one event.
import assert from 'node:assert/strict'
import { test } from 'node:test'
import { ROOMS } from '../../harness/phone.mjs'
import { owned } from '../../harness/rooms.mjs'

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
