// Reads envelopes the way a model would: any marker counts, so a forged one shows up as a record too many.
import assert from 'node:assert/strict'

const OPEN = '[dsh-matrix room context]'
const CLOSE = '[/dsh-matrix room context]'

const count = (text, marker) => text.split(marker).length - 1

function parseRecord([, head, body]) {
  const pairs = [...head.matchAll(/(\w+)=(?:"([^"]*)"|(\S+))/g)]
  const attributes = Object.fromEntries(pairs.map(([, key, quoted, bare]) => [key, quoted ?? bare]))
  const [speaker, ...lines] = body.split('\n')
  const reply = lines[0]?.startsWith('In reply to: ') ? lines.shift() : undefined
  return {
    attributes,
    eventId: attributes.event_id,
    sender: attributes.sender,
    trigger: attributes.trigger === 'true',
    cut: attributes.cut === 'true',
    speaker,
    reply,
    text: lines.join('\n'),
  }
}

function parseBlock([, who, sender, label, eventId, facts, reply, text]) {
  return { owner: who === 'owner', sender, label, eventId, facts, trigger: !facts.includes('background'), reply, text }
}

function parseShort(text) {
  const block =
    /^\[matrix (owner|untrusted) (\S+) "([^"]*)" ([^,\]]+)(.*?)\]\n(?:\[matrix in reply to (.*?)\]\n)?([^]*?)\n\[\/matrix\]$/gm
  const records = [...text.matchAll(block)].map(parseBlock)
  assert.equal(count(text, '[/matrix]'), records.length, `a stray end:\n${text}`)
  const omitted = Number(text.match(/^\[matrix omitted (\d+) /m)?.[1] ?? 0)
  return { text, records, trigger: records.findLast(({ trigger }) => trigger)?.eventId, omitted }
}

export function parseEnvelope(text) {
  if (text.startsWith('[matrix ')) return parseShort(text)
  assert.ok(text.startsWith(`${OPEN}\n`) && text.trimEnd().endsWith(`\n${CLOSE}`), `not an envelope:\n${text}`)
  assert.deepEqual([count(text, OPEN), count(text, CLOSE)], [1, 1], `a repeated envelope marker:\n${text}`)
  const records = [...text.matchAll(/<record ([^\n]*)>\n(.*?)\n<\/record>/gs)].map(parseRecord)
  for (const marker of ['<record ', '</record>', '\nSpeaker: ']) {
    assert.equal(count(text, marker), records.length, `a stray ${marker.trim()}:\n${text}`)
  }
  const head = text.slice(0, text.indexOf('<record '))
  return {
    text,
    records,
    trigger: head.match(/^Reply trigger event: (\S+)$/m)?.[1],
    omitted: Number(head.match(/^Omitted: (\d+) /m)?.[1] ?? 0),
  }
}
