// Approvals and questions, answered from the room.
import assert from 'node:assert/strict'
import { test } from 'node:test'
import { watchApprovals } from '../../harness/approvals.mjs'
import { Tab } from '../../harness/browser.mjs'
import { valueOf } from '../../harness/conversation.mjs'
import { Element } from '../../harness/element.mjs'
import { since } from '../../harness/hosts.mjs'
import { whileDown } from '../../harness/journal.mjs'
import { replyingTo, User } from '../../harness/matrix.mjs'
import { reactingTo, ROOMS, withApprover } from '../../harness/phone.mjs'
import { isSend } from '../../harness/proxy.mjs'
import { calling } from '../../harness/rooms.mjs'
import { until } from '../../harness/until.mjs'

const APPROVAL = /^Approve /
const answer = (user, roomId, post, words) =>
  post.code ? user.say(roomId, `${post.code.toLowerCase()} ${words}`) : user.say(roomId, words, replyingTo(post.id))
const react = (user, roomId, post, key) =>
  User.prototype.send.call(user, roomId, reactingTo(post.id, key), 'm.reaction')

async function browser(t, dsh) {
  const watcher = await watchApprovals(dsh)
  t.after(() => watcher.close())
  return watcher
}

const cleared = (web, conversation) => until(() => !web.shown(conversation).length, "the browser's prompt to clear")

for (const [kind, encrypted] of ROOMS) {
  test(`${kind}: only an approver's answer counts, the first wins, and none of it reaches the agent`, async (t) => {
    const bridge = await withApprover(t, { encrypted, settings: { respondToAll: true } })
    const { conversation, person, roomId } = bridge
    const other = await bridge.addMember('Bo')
    await other.crossSign?.()
    await other.learnDevice?.(bridge.bot.userId, (await bridge.device({})).id)
    const web = await browser(t, bridge.dsh)

    const approved = await conversation.startCall('guarded', { command: `<b>rm</b> @room ${'x'.repeat(5000)}` })
    const first = await bridge.next(APPROVAL)
    assert.match(first.content.body, /^Approve guarded: <b>rm.*│ <b>rm<\/b> @room x{5000}\n.*│ a test\n/s)
    assert.match(first.content.formatted_body, /<code>&lt;b&gt;rm/)
    assert.deepEqual(first.content['m.mentions'], { user_ids: [person.userId] })
    await answer(other, roomId, first, 'no')
    await react(other, roomId, first, '❌')
    await answer(person, roomId, first, 'maybe')
    await bridge.next(/neither yes nor no/)
    await answer(person, roomId, first, 'Yes.')
    assert.equal(await approved.result(), 'it ran')
    await bridge.next(/^Approved by Ada: /)
    await web.next()
    await cleared(web, conversation)

    const rejected = await conversation.startCall('guarded', {})
    const second = await bridge.next(APPROVAL)
    await (await web.next()).reject()
    await bridge.next(/^Rejected in DSH: /)
    await answer(person, roomId, second, 'yes')
    await bridge.next(/no longer open/)
    assert.match(await rejected.result(), /^Error/)
    if (!since('0.1.2')) assert.deepEqual(web.outcomes, ['allowed-once', 'rejected'])

    assert.deepEqual(await bridge.settle(), [])
    const { messages } = await conversation.value('matrix_read_recent_messages', { last: 50 })
    assert.match(messages.map(({ text }) => text).join(), /^sentinel-\w+$/)
  })

  test(`${kind}: questions are answered by number or in words`, async (t) => {
    const bridge = await withApprover(t, { encrypted })
    const questions = [
      { id: 'drink', question: 'Which?', options: [{ label: 'Tea' }, { label: 'Coffee', description: 'strong' }] },
      { id: 'when', question: 'When?' },
    ]
    const web = await browser(t, bridge.dsh)
    const call = await bridge.conversation.startCall('ask_user_question', { questions })
    const post = await bridge.next(/^The agent asks: Which\?\n│ Which\?\n│ 1\. Tea\n│ 2\. Coffee — strong\n│ When\?\n/)
    await until(() => web.shown(bridge.conversation).length, 'the questions in the browser')
    await answer(bridge.person, bridge.roomId, post, '2\nAt four')
    const answers = [
      { id: 'drink', selected: ['Coffee'] },
      { id: 'when', selected: [], custom: 'At four' },
    ]
    assert.deepEqual(valueOf(await call.result()), { answers })
    await bridge.next(/^Answered by Ada/)
    await cleared(web, bridge.conversation)
  })

  test(`${kind}: an answer to a request from before a restart approves nothing`, async (t) => {
    const bridge = await withApprover(t, { encrypted })
    const { conversation, person, roomId } = bridge
    await conversation.startCall('guarded', { attempt: 1 })
    const old = await bridge.next(APPROVAL)
    // The post's echo is in the journal once a later message is.
    await bridge.mention('waits behind the turn')
    await until(async () => (await bridge.dsh.readiness()).counters.waiting === 1)
    await bridge.restart('SIGKILL')
    await bridge.settle()
    const call = await conversation.startCall('guarded', { attempt: 2 })
    const fresh = await bridge.next(APPROVAL)
    await answer(person, roomId, old, 'yes')
    await bridge.next(/no longer open/)
    await answer(person, roomId, fresh, 'no')
    assert.match(await call.result(), /^Error/)
  })
}

test('a reaction answers in a plain room, and the post does not wait behind a stuck send', async (t) => {
  const bridge = await withApprover(t)
  const { conversation, proxy } = bridge
  proxy.hook = (exchange) => isSend(exchange) && exchange.body.includes('stuck') && exchange.drop()
  await conversation.startCall('matrix_send_message', { body: 'stuck' })
  await until(() => proxy.requests.some(isSend))
  await conversation.cancel()
  await conversation.idle()
  for (const [key, result] of [
    ['✅️', /^it ran$/],
    ['❌', /^Error/],
  ]) {
    const call = await conversation.startCall('guarded', {})
    await react(bridge.person, bridge.roomId, await bridge.next(APPROVAL), key)
    assert.match(await call.result(), result)
  }
  await conversation.startCall('guarded', {})
  await bridge.next(APPROVAL)
  await conversation.cancel()
  await bridge.next(/withdrawn/)
})

test('our own sends are never asked about in the room, and with no approvers nothing is', async (t) => {
  const bridge = await withApprover(t, { settings: { approveSends: true } })
  const web = await browser(t, bridge.dsh)
  const approve = async (name, args) => {
    const call = await bridge.conversation.startCall(name, args)
    await (await web.next()).allow()
    await call.result()
  }
  await approve('matrix_send_message', { body: 'approved in the browser' })
  await bridge.connect()
  await approve('guarded', {})
  assert.deepEqual(
    (await bridge.settleSends()).map(({ content }) => content.body),
    ['approved in the browser'],
  )
})

test('encrypted: a relation, a cleartext, an unsigned device and a changed identity prove nothing', async (t) => {
  const bridge = await withApprover(t, { encrypted: true })
  const { person, roomId, dsh, bot } = bridge
  const doubts = async () => (await dsh.readiness()).doubted.map(({ doubt }) => doubt)
  const call = await bridge.conversation.startCall('guarded', {})
  const post = await bridge.next(APPROVAL)
  await User.prototype.send.call(person, roomId, { msgtype: 'm.text', body: `${post.code} yes` })
  await react(person, roomId, post, '✅')
  await bridge.next(/must be a message that starts with/)
  await bridge.say('yes', replyingTo(post.id))
  await bridge.next(/must be a message that starts with/)

  const intruder = await Element.signIn(person)
  await intruder.learnDevice(bot.userId, (await bridge.device({})).id)
  for (const words of [`${post.code} yes`, '!stop']) {
    await intruder.say(roomId, words)
    await bridge.next(/does not count/)
  }
  assert.deepEqual(await doubts(), ['unsigned'])
  await intruder.crossSign()
  await answer(intruder, roomId, post, 'yes')
  await bridge.next(/does not count/)
  assert.deepEqual(await doubts(), ['identity-changed'])

  const tab = await Tab.onCard(t, dsh)
  await tab.button('Accept identity').click()
  await tab.hides('Not trusted')
  await answer(intruder, roomId, post, 'no')
  assert.match(await call.result(), /^Error/)
})

for (const rows of [['dsh-matrix'], ['dsh-matrix', 'crosstalk']]) {
  test(`what a turn asks during a reload of ${rows.join(' and ')} reaches the room`, async (t) => {
    const bridge = await withApprover(t, { dsh: { plugins: ['guarded', 'listeners'] } })
    const { dsh, model, person, roomId, conversation } = bridge
    const web = await browser(t, dsh)
    const listeners = () => dsh.rpc('count', { event: 'approval/request' }, '/test-listeners')
    const withRow = await listeners()

    async function askWhileDown(name, args, post, words) {
      const turn = model.hold()
      await bridge.mention('go on')
      await turn.reached()
      const ask = () => {
        turn.release(calling(name, args))
        return until(() => web.shown(conversation).length, 'the prompt in the browser')
      }
      await whileDown(dsh, ask, rows)
      await answer(person, roomId, await bridge.next(post), words)
      await conversation.idle()
      await cleared(web, conversation)
      return model.requests.at(-1).results.at(-1).text
    }
    assert.equal(await askWhileDown('guarded', { command: 'late' }, /^Approve guarded: late/, 'yes'), 'it ran')
    const questions = [{ id: 'when', question: 'When?' }]
    assert.match(await askWhileDown('ask_user_question', { questions }, /^The agent asks: When/, 'At four'), /At four/)

    // The listener that outlasts the row goes when the last turn ends.
    assert.equal(await listeners(), withRow)
    const turn = model.hold()
    await bridge.mention('once more')
    await turn.reached()
    const end = async () => {
      assert.equal(await listeners(), withRow)
      turn.release('Done.')
      await until(async () => (await listeners()) === withRow - 1, 'our listener to go')
    }
    await whileDown(dsh, end, rows)
  })
}
