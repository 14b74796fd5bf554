// Each lasting fault names its cause, overwrites nothing, and lets work resume where it can.
import assert from 'node:assert/strict'
import { spawnSync } from 'node:child_process'
import { mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { test } from 'node:test'
import { Conversation } from '../../harness/conversation.mjs'
import { bound, prepared } from '../../harness/fixture.mjs'
import { inJournal, journalPath, whileDown } from '../../harness/journal.mjs'
import { until } from '../../harness/until.mjs'

const texts = (records) => records.map(({ text }) => text)
const failed = (detail) => ({ state: 'failed', detail })

test('a kick is named, and joining again resumes', async (t) => {
  const bridge = await bound(t)
  await bridge.person.inRoom('POST', bridge.roomId, '/kick', { user_id: bridge.bot.userId })
  await bridge.dsh.status(failed('removed-from-room'))
  await bridge.conversation.refusal('matrix_send_message', { body: 'hi' })
  await bridge.bot.join(bridge.roomId)
  await bridge.dsh.status({ state: 'bound' })
  await bridge.delivered(await bridge.mention('welcome back'))
})

test('an upgrade names the new room, and the bridge does not move', async (t) => {
  const bridge = await bound(t)
  const { replacement_room } = await bridge.person.inRoom('POST', bridge.roomId, '/upgrade', { new_version: '11' })
  await bridge.dsh.status({ ...failed('room-upgraded'), roomId: bridge.roomId, replacementRoomId: replacement_room })
  assert.deepEqual((await bridge.bot.request('GET', '/joined_rooms')).joined_rooms, [bridge.roomId])
})

test('a newer or damaged journal is named and left as it is', async (t) => {
  const bridge = await bound(t)
  const { dsh } = bridge
  const path = journalPath(dsh)
  const damage = () => writeFileSync(path, readFileSync(path).fill(0xff, 4096))
  const sound = await whileDown(dsh, () => readFileSync(path))
  for (const [detail, spoil] of [
    ['journal-too-new', () => inJournal(dsh, 'PRAGMA user_version = 1000')],
    ['journal-damaged', damage],
  ]) {
    const spoilt = await whileDown(dsh, () => (spoil(), readFileSync(path)))
    await dsh.status(failed(detail))
    const missed = await bridge.mention(detail)
    await whileDown(dsh, () => {
      assert.deepEqual(readFileSync(path), spoilt)
      writeFileSync(path, sound)
    })
    await bridge.delivered(missed)
  }
})

test('a second host on the same home waits, and takes over when the first ends', async (t) => {
  const bridge = await bound(t, { dsh: {} })
  const first = bridge.dsh
  const second = await first.twin().start()
  t.after(() => second.stop('SIGKILL'))
  await second.status(failed('journal-locked'))
  await bridge.delivered(await bridge.mention('to the first'))
  await first.stop()
  bridge.dsh = bridge.conversation.dsh = second
  assert.deepEqual(texts(await bridge.settle()), ['to the first'])
})

test('a conversation that is archived or deleted is named, and messages wait for the next one', async (t) => {
  const bridge = await bound(t)
  const { dsh, workspace } = bridge
  await bridge.conversation.archive()
  await dsh.status({ state: 'unbound', detail: 'conversation-archived' })
  await bridge.mention('for whoever is next')
  await until(async () => (await dsh.readiness()).counters.waiting === 1)
  bridge.conversation = await Conversation.create(dsh, workspace)
  await dsh.reload()
  assert.deepEqual(texts(await bridge.settle()), ['for whoever is next'])

  await dsh.rpc('workspace.delete', { workspaceId: workspace.workspaceId })
  await dsh.status({ state: 'unbound', detail: 'conversation-deleted' })
})

test('a full disk is named, and nothing is lost when there is room again', async (t) => {
  const bridge = await prepared(t, { dsh: {} })
  const directory = dirname(journalPath(bridge.dsh))
  mkdirSync(directory)
  if (spawnSync('mount', ['-t', 'tmpfs', '-o', 'size=2m', 'tmpfs', directory]).status !== 0) {
    return t.skip('mounting a small file system needs root on Linux')
  }
  t.after(() => spawnSync('umount', ['--lazy', directory]))
  await bridge.connect()
  assert.throws(() => writeFileSync(join(directory, 'filler'), Buffer.alloc(4 << 20)), { code: 'ENOSPC' })
  await bridge.mention('one')
  await bridge.mention('two')
  await bridge.dsh.status(failed('disk-full'))
  // A short one may fit in the rest of the log's last block.
  const body = 'long '.repeat(2000)
  assert.match(await bridge.conversation.refusal('matrix_send_message', { body }), /disk is full/)
  rmSync(join(directory, 'filler'))
  assert.deepEqual(texts(await bridge.settle()), ['one', 'two'])
  assert.deepEqual(await bridge.settleSends(), [])
})
