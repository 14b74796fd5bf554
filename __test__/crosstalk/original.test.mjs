// Sharing a directory with dsh-crosstalk, whose files are in ../fixtures/original.
import assert from 'node:assert/strict'
import { chownSync, mkdirSync, renameSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { test } from 'node:test'
import { host } from '../../harness/fixture.mjs'
import { namesIn, Peer, readJson, rootOf, writeAtomically } from '../../harness/peers.mjs'

const fixture = (name) => readJson(import.meta.dirname, '../fixtures/original', name)
const types = (value, keys) => keys.map((key) => typeof value[key])
const sameShape = (ours, theirs) =>
  assert.deepEqual(types(ours, Object.keys(theirs)), types(theirs, Object.keys(theirs)))

test('its sessions are listed and written to in its own format, and never called delivered', async (t) => {
  const dsh = await host(t)
  const peer = await Peer.join(dsh, 'new')
  const [root, theirs] = [rootOf(dsh), fixture('heartbeat.json')]
  writeAtomically(join(root, 'registry', `${theirs.ref}.json`), { ...theirs, heartbeatAt: Date.now() })
  writeAtomically(join(root, 'registry', 'ct-ffffff.json'), {
    ...theirs,
    name: 'escape',
    ref: '../..',
    heartbeatAt: Date.now(),
  })
  mkdirSync(join(root, 'inbox', theirs.ref))

  assert.match(await peer.call('list_agents', { scope: 'peers' }), /^legacy-amber \[idle\] — \/work\/legacy .*$/)
  assert.match(await peer.tell('legacy-amber', 'hello', { summary: 'a greeting' }), /^queued: .*no receipts/)
  const [name] = namesIn(root, 'inbox', theirs.ref)
  const written = readJson(root, 'inbox', theirs.ref, name)
  assert.match(name, /^msg-\d{13}-[0-9a-f]{8}\.json$/)
  sameShape(written, fixture('message.json'))
  sameShape(written.from, fixture('message.json').from)
  sameShape(peer.heartbeat(), theirs)
  assert.deepEqual([written.text, written.from.name, written.from.uid], ['hello', peer.name, process.getuid()])
})

test('its mail is delivered, while drafts are skipped and bad files quarantined', async (t) => {
  const dsh = await host(t)
  const peer = await Peer.join(dsh, 'new')
  const inbox = join(rootOf(dsh), 'inbox', peer.ref)
  const message = fixture('message.json')
  const variant = (id, more) => JSON.stringify({ ...message, id, text: id, ...more })
  writeFileSync(join(inbox, 'a.json.tmp'), variant('draft'))
  writeFileSync(join(inbox, 'a.tmp.json'), variant('other-draft'))
  writeAtomically(join(inbox, 'b.json'), '{"id": "cut sho')
  writeAtomically(join(inbox, 'c.json'), variant('../escape'))
  writeAtomically(
    join(inbox, 'd.json'),
    variant('claims-other-user', { from: { ...message.from, uid: process.getuid() + 1 } }),
  )
  const quarantined = ['b.json.corrupt', 'c.json.corrupt']
  // Only root can make a file that belongs to someone else.
  if (process.getuid() === 0) {
    writeFileSync(join(inbox, 'e.json.tmp'), variant('owned-by-other-user'))
    chownSync(join(inbox, 'e.json.tmp'), 12345, 12345)
    renameSync(join(inbox, 'e.json.tmp'), join(inbox, 'e.json'))
    quarantined.push('e.json.corrupt')
  }
  writeAtomically(join(inbox, `${message.id}.json`), message)

  const { text } = await peer.received(message.text)
  assert.equal(
    text,
    '[message from session legacy-amber (/work/legacy)]\nSummary: ping from the old plugin\n\nCan you hear me?',
  )
  assert.equal((await peer.mail()).length, 1)
  assert.deepEqual(namesIn(inbox), ['a.json.tmp', 'a.tmp.json', ...quarantined])
})
