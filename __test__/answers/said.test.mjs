// All that the model means for the person reaches the room, once and in order.
import assert from 'node:assert/strict'
import { symlinkSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { test } from 'node:test'
import { watchApprovals } from '../../harness/approvals.mjs'
import { since } from '../../harness/hosts.mjs'
import { whileDown } from '../../harness/journal.mjs'
import { scratch } from '../../harness/process.mjs'
import { calling, owned, Room } from '../../harness/rooms.mjs'
import { until } from '../../harness/until.mjs'

const PNG = Buffer.from(
  'iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==',
  'base64',
)
const findings = (name) => `${name}\n\n1. The lock is never released.\n2. The test cannot fail.`
const presenting = (...paths) =>
  calling('present', { files: paths.map((path) => ({ path, description: `About ${path}` })) })
const withPresent = { skip: !since('0.1.5') && 'no present tool' }

test('what the model says and shows', async (t) => {
  const bridge = await owned(t, { dsh: {}, encrypted: true, settings: { permissions: 'workspace-write' } })
  const { room, model, workspace, dsh, person } = bridge
  const outside = join(scratch('outside'), 'secret.png')
  for (const [name, data] of Object.entries({ 'after it.png': PNG, 'fake.png': 'KEY=1', 'report.pdf': '%PDF' }))
    writeFileSync(join(workspace.path, name), data)
  writeFileSync(outside, PNG)
  symlinkSync(outside, join(workspace.path, 'link.png'))
  let seen = 0
  /** The posts since the last call, once one has matched `last`. */
  async function postsUpTo(last) {
    await room.next(last)
    const posts = (await room.bodies()).slice(seen)
    seen += posts.length
    return posts
  }

  await t.test('findings come before a send and before a question, and a remark does not come', async () => {
    const questions = [{ id: 'go', question: 'Commit this?', options: [{ label: 'Yes' }, { label: 'No' }] }]
    await room.request([
      calling('matrix_list_members', {}, 'Let me look.'),
      calling('matrix_send_message', { body: 'Nearly there.' }, findings('Review')),
      calling('ask_user_question', { questions }, '```diff\n-a\n+b\n```'),
      'That is my review, above.',
    ])
    await (await room.prompt(/Commit this/)).answer('1')
    const posts = (await postsUpTo(/^That is my review/)).filter((body) => !body.startsWith('Answered by'))
    assert.deepEqual(posts.slice(0, 3), [findings('Review'), 'Nearly there.', '```diff\n-a\n+b\n```'])
    assert.deepEqual([/Commit this/.test(posts[3]), posts.slice(4)], [true, ['That is my review, above.']])
  })

  await t.test('a turn that ends with no text has its last text as the answer', async () => {
    await room.request([calling('matrix_list_members', {}, 'There are two of us.'), ''])
    assert.deepEqual(await postsUpTo(/^There are two/), ['There are two of us.'])
  })

  await t.test('only a real image from the workspace is sent for a link', async () => {
    const text = `![a](<after it.png>) ![b](fake.png) ![c](${outside}) ![d](link.png) ![e](gone.png)`
    await room.request([text])
    assert.deepEqual(await person.attachment((await room.next(/^after it\.png$/)).content), PNG)
    assert.deepEqual(await postsUpTo(/gone\.png was not/), [
      text,
      'after it.png',
      'The file fake.png was not posted: it is not a PNG, JPEG, GIF or WebP image.',
      'The file secret.png was not posted: it is outside the workspace.',
      'The file link.png was not posted: it is outside the workspace.',
      'The file gone.png was not posted: it does not exist.',
    ])
  })

  await t.test('a presented file is sent, and only once if the answer shows it too', withPresent, async () => {
    await room.request([presenting('report.pdf', 'after it.png', outside), 'Done: ![a](<after it.png>)'])
    const { content } = await room.next(/^About report/)
    assert.deepEqual([content.filename, String(await person.attachment(content))], ['report.pdf', '%PDF'])
    assert.deepEqual(await postsUpTo(/^Done/), [
      'About report.pdf',
      'About after it.png',
      'The file secret.png was not posted: it is outside the workspace.',
      'Done: ![a](<after it.png>)',
    ])
  })

  await t.test('a guest gets only the files that were approved', async (t) => {
    const team = await Room.served(bridge, { name: 'Team' })
    const guest = await team.admit('Bo')
    await team.request(['See ![a](<after it.png>)'], {}, guest)
    await team.next(/^The file after it\.png was not posted: it needs an approval/)
    await t.test('by their call', withPresent, async () => {
      await team.request([presenting('report.pdf'), 'There.'], {}, guest)
      await (await team.prompt()).answer('yes')
      await team.next(/^There/)
    })
    const files = (await team.sent()).flatMap(({ content }) => content.filename ?? [])
    assert.deepEqual(files, withPresent.skip ? [] : ['report.pdf'])
  })

  await t.test('under approveSends only an approved file is posted', withPresent, async (t) => {
    const strict = await Room.served(bridge, { name: 'Strict' })
    await bridge.change({ rooms: { [strict.id]: { approveSends: true } } })
    const browser = await watchApprovals(dsh)
    t.after(browser.close)
    await strict.request([
      { ...presenting('fake.png'), text: findings('Not this') },
      presenting('report.pdf'),
      'Nor this.',
    ])
    await (await browser.next()).reject()
    await (await browser.next()).allow()
    await strict.next(/^About report/)
    await (await strict.conversation()).idle()
    await strict.command('!status', /^The agent is idle/m)
    assert.deepEqual((await strict.bodies()).slice(0, -1), ['About report.pdf'])
  })

  await t.test('each text is posted once over a reload and a kill', async () => {
    const [first, second, third, last] = [model.hold(), model.hold(), model.hold(), model.hold()]
    const listing = (name) => calling('matrix_list_members', {}, findings(name))
    await room.pose()
    first.release(listing('First'))
    await room.next(/^First/)
    await until(async () => (await room.status()).counters.sendsPending === 0)
    await whileDown(dsh, async () => {
      second.release(listing('Second'))
      await third.reached()
    })
    await room.next(/^Second/)
    third.release(listing('Third'))
    await last.reached()
    await room.next(/^Third/)
    await bridge.restart('SIGKILL')
    const posts = await postsUpTo(/^DSH was restarted before/)
    assert.deepEqual(posts.slice(0, -1), ['First', 'Second', 'Third'].map(findings))
  })
})
