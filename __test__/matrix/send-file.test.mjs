// What matrix_send_file puts in the room, and what it refuses.
import assert from 'node:assert/strict'
import { randomBytes } from 'node:crypto'
import { mkdirSync, symlinkSync, writeFileSync } from 'node:fs'
import { dirname, join, relative } from 'node:path'
import { test } from 'node:test'
import { bound } from '../../harness/fixture.mjs'
import { scratch } from '../../harness/process.mjs'
import { isUpload } from '../../harness/proxy.mjs'

const SEND = 'matrix_send_file'
const LIMIT = 10 * 1024 * 1024

function write(folder, name, data = 'data') {
  const path = join(folder, name)
  mkdirSync(dirname(path), { recursive: true })
  writeFileSync(path, data)
  return path
}

test('the name decides between image and file, and each has a type that clients preview', async (t) => {
  const bridge = await bound(t)
  const cases = {
    'a.png': ['m.image', 'image/png'],
    'b.JPG': ['m.image', 'image/jpeg'],
    'c.jpeg': ['m.image', 'image/jpeg'],
    'd.webp': ['m.image', 'image/webp'],
    'e.gif': ['m.image', 'image/gif'],
    'f.svg': ['m.file', 'image/svg+xml'],
    '报告 1.pdf': ['m.file', 'application/pdf'],
    'fix.patch': ['m.file', 'text/plain'],
    'index.ts': ['m.file', 'text/plain'],
  }
  for (const [name, expected] of Object.entries(cases)) {
    write(bridge.workspace.path, `out/${name}`)
    const { msgtype, info, body, filename } = await bridge.send(SEND, { path: `out/${name}` })
    assert.deepEqual([msgtype, info.mimetype, body, filename], [...expected, name, name])
  }
})

test('a file of the largest size arrives intact, with its description and reply', async (t) => {
  const bridge = await bound(t)
  const data = randomBytes(LIMIT)
  const path = write(bridge.workspace.path, 'report.bin', data)
  const replyToEventId = await bridge.say('the report, please')

  const content = await bridge.send(SEND, { path, description: 'Here it is.', replyToEventId })
  assert.deepEqual([content.body, content.filename, content.info.size], ['Here it is.', 'report.bin', LIMIT])
  assert.equal(content['m.relates_to']['m.in_reply_to'].event_id, replyToEventId)
  assert.ok(data.equals(await bridge.person.download(content.url)))

  write(bridge.workspace.path, 'note.txt')
  assert.equal((await bridge.send(SEND, { path: 'note.txt', description: '' })).body, '')
})

// The minimal preset has a file service of its own.
for (const agentPreset of [undefined, 'minimal']) {
  test(`a refused file is not even uploaded (${agentPreset ?? 'default'} preset)`, async (t) => {
    const bridge = await bound(t, { conversation: { agentPreset } })
    const root = bridge.workspace.path
    const outside = write(scratch('outside'), 'private.txt')
    symlinkSync(outside, join(root, 'link.txt'))
    symlinkSync(dirname(outside), join(root, 'door'))
    write(root, 'folder/fine.txt')
    const paths = [
      outside,
      relative(root, outside),
      write(`${root}-sibling`, 'private.txt'),
      'link.txt',
      'door/private.txt',
      'folder',
      'missing.txt',
      '',
      `${bridge.proxy.url}/file.png`,
      write(root, 'large.bin', Buffer.alloc(LIMIT + 1)),
    ]
    const path = 'folder/fine.txt'
    const cases = [{}, { path: [path] }, { path, mimeType: 'text/html' }, { path, replyToEventId: '$unknown' }]
    for (const args of [...paths.map((path) => ({ path })), ...cases]) await bridge.conversation.refusal(SEND, args)

    await bridge.send(SEND, { path })
    assert.equal(bridge.proxy.requests.filter(isUpload).length, 1)
    assert.equal((await bridge.sent()).length, 1)
  })
}

test('a failed upload is an error, and no event follows', async (t) => {
  const bridge = await bound(t)
  const path = write(bridge.workspace.path, 'note.txt')
  bridge.proxy.hook = (exchange) =>
    isUpload(exchange) && exchange.respond({ status: 413, body: { errcode: 'M_TOO_LARGE' } })
  await bridge.conversation.refusal(SEND, { path })
  assert.deepEqual(await bridge.settleSends(), [])
})
