// The day of docs/phone.md, in an encrypted chat under stock limits. Only its first prompt is given in DSH.
import assert from 'node:assert/strict'
import { test } from 'node:test'
import { setTimeout as sleep } from 'node:timers/promises'
import { Conversation } from '../../harness/conversation.mjs'
import { replyingTo } from '../../harness/matrix.mjs'
import { USAGE } from '../../harness/model.mjs'
import { calling, owned, reporting, threadOf } from '../../harness/rooms.mjs'
import { startStockSynapse } from '../../harness/synapse.mjs'
import { until } from '../../harness/until.mjs'

/** The server allows a message every five seconds, and a person is no faster. */
const read = (messages) => sleep(messages * 5000)

test('a day from the phone', async (t) => {
  const synapse = await startStockSynapse()
  t.after(() => synapse.stop())
  const { dsh, model, room, workspace } = await owned(t, { encrypted: true, synapse, dsh: { plugins: ['guarded'] } })

  await t.test('a task from the browser asks, and finishes', async () => {
    const desk = await Conversation.create(dsh, workspace, { blank: true })
    const question = { id: 'q', question: 'Which database?', options: [{ label: 'SQLite' }, { label: 'Postgres' }] }
    model.script('the importer', calling('ask_user_question', { questions: [question] }), reporting)
    await desk.prompt('Write the importer.')
    await until(async () => (await desk.history()).some(({ type }) => type === 'tool/call'))
    await room.command('!away', /^You are away/)
    const root = await room.next(/From your desk/)
    const asked = await room.prompt(/^\[.+\] The agent asks: Which database\?\n│ 1\. SQLite/)
    await asked.answer('2')
    await room.next(/Answered by Ada: Postgres$/)
    const result = await room.next(/^\[.+\] result: .*Postgres/s)
    assert.deepEqual(
      [threadOf(asked), threadOf(result), result.content.msgtype],
      [root.event_id, root.event_id, 'm.text'],
    )
    await room.say('ask-more', replyingTo(result.event_id))
    assert.equal(threadOf(await room.next(/^\[.+\] re ask-more$/)), root.event_id)
    assert.match(model.requests.at(-1).text, /Write the importer/)
  })

  await t.test('a plan is rejected with a reason, and the next and a command are approved by a tap', async () => {
    const plan = (title) => calling('exit_plan_mode', { plan: `# ${title}\n1. Write it\n2. Test it` })
    const [second, push] = [Promise.withResolvers(), Promise.withResolvers()]
    model.script('the export', plan('As XML'), second.promise, push.promise, reporting)
    await room.say('!plan Add the export')
    await (await room.prompt(/^Approve this plan: As XML\n/)).answer('no, use CSV')
    await room.next(/^Rejected by Ada\. The agent goes on planning/)
    await read(5)
    second.resolve(plan('As CSV'))
    await (await pollAbout(/As CSV/)).vote('Approve')
    await room.next(/^Approved by Ada\. The agent carries out the plan/)
    assert.match(model.requests.at(-1).text, /use CSV/)
    await read(3)
    push.resolve(calling('guarded', { command: 'git push' }))
    const poll = await pollAbout(/^Approve guarded: git push$/)
    await poll.vote('Approve')
    await room.next(/^Approved by Ada: git push$/)
    await room.next(/^result: it ran$/)
    await poll.ended()
  })

  await t.test('!status says what that has used', async () => {
    // The desk's first answer came before it was the room's.
    const tokens = (model.requests.length - 1) * (USAGE.input + USAGE.output)
    const status = await room.command('!status', /^Nothing needs you\.\nThe agent is idle\./)
    assert.match(status, new RegExp(`^Tokens today: ${tokens}$`, 'm'))
    assert.match(status, /^Mode: workspace-write, away\nContext: \d+% full$/m)
    assert.match(status, /^Conversation: Add the export$/m)
  })

  async function pollAbout(pattern) {
    const poll = await room.poll()
    return pattern.test(poll.question) ? poll : pollAbout(pattern)
  }
})
