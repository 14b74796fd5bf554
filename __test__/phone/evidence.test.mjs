// Nobody can approve what they were not shown.
import assert from 'node:assert/strict'
import { test } from 'node:test'
import { watchApprovals } from '../../harness/approvals.mjs'
import { replyingTo } from '../../harness/matrix.mjs'
import { ROOMS } from '../../harness/phone.mjs'
import { isSend, isUpload } from '../../harness/proxy.mjs'
import { calling, owned, reporting } from '../../harness/rooms.mjs'
import { until } from '../../harness/until.mjs'

/** A text of about that length in which no word comes twice. */
const long = (name, length) =>
  Array.from({ length: length / 10 }, (_, index) => name + String(index).padStart(9 - name.length, '0')).join(' ')

for (const [kind, encrypted] of ROOMS) {
  test(`${kind}: the evidence for a decision`, async (t) => {
    const bridge = await owned(t, { encrypted })
    const { dsh, person, proxy, room } = bridge
    if (!dsh.plugins.includes('asking')) await dsh.patch({ plugins: ['guarded', 'asking'] })
    const huge = `${long('a', 60_000)} ${long('z', 60_000)}`
    const start = (tool, args) => room.request([calling(tool, args), reporting])

    /** The room is told, and its answers do not count, while the browser's does. */
    async function staysInDsh(why) {
      const post = await room.next(/^Approve /)
      const web = await watchApprovals(dsh)
      t.after(() => web.close())
      assert.match(post.content.body, new RegExp(`${why} It can be answered only in DSH\\.$`))
      assert.deepEqual(post.content['m.mentions'], { user_ids: [person.userId] })
      for (const extra of [replyingTo(post.event_id), {}]) {
        await room.say('yes', extra)
        await room.next(/^It can be answered only in DSH/)
      }
      await (await web.next()).reject()
      await room.next(/^Rejected in DSH/)
      await room.next(/^result: /)
    }

    await t.test('a command, a new file, an edit, a reason and other arguments are shown whole', async () => {
      for (const args of [
        { command: long('c', 4000), description: long('d', 2000), [long('k', 100)]: 'v', why: long('w', 1000) },
        { file_path: 'a.txt', content: long('n', 8000) },
        { file_path: 'a.txt', old_string: long('o', 1600), new_string: long('n', 1600) },
      ]) {
        await start('asking', args)
        const post = await room.prompt()
        await post.answer('yes')
        await room.next(/^result: it ran$/)
        const texts = [...Object.values(args), ...Object.keys(args).filter((key) => key.length > 20)]
        for (const text of texts) assert.ok(post.content.body.includes(text), text.slice(0, 20))
        if (args.why) assert.ok(post.content.body.includes(`Reason:\n│ ${args.why}\n`))
      }
    })

    await t.test('so are a long question and its choices', async () => {
      const [question, description] = [long('q', 7000), long('c', 1000)]
      await start('ask_user_question', { questions: [{ id: 'q', question, options: [{ label: 'Go', description }] }] })
      const post = await room.prompt(/^The agent asks/)
      await post.answer('1')
      await room.next(/^result: .*Go/s)
      assert.ok(post.content.body.includes(`│ ${question}\n│ 1. Go — ${description}\n`))
    })

    await t.test('and a plan, which a no with a reason rejects and a yes approves', async () => {
      const { sessionId } = await room.status()
      await dsh.rpc('plan', { sessionId }, '/test-asking')
      const steps = long('p', 7000)
      await start('exit_plan_mode', { plan: `# Plan\n${steps}` })
      const post = await room.prompt(/^Approve this plan/)
      assert.ok(post.content.body.includes(`│ # Plan\n│ ${steps}\n`))
      assert.doesNotMatch(post.content.formatted_body, /# Plan/)
      await room.command('!status', /^The agent is waiting for an approval/m)
      await post.answer('no, use Postgres')
      await room.next(/^Rejected by Ada\. The agent goes on planning/)
      await room.next(/^result: .*keep planning.*use Postgres/is)
      await start('exit_plan_mode', { plan: '# Plan\nWith Postgres.' })
      await (await room.prompt(/^Approve this plan/)).answer('yes')
      await room.next(/^Approved by Ada\. The agent carries out the plan/)
      await room.next(/^result: Plan approved/)
    })

    await t.test('what fits no event is a file, and no answer counts before the post that follows it', async () => {
      const last = Promise.withResolvers()
      let isHeld
      proxy.hook = (exchange) => isSend(exchange) && exchange.body.length > 2500 && (isHeld = last.promise)
      await start('guarded', { command: huge })
      await until(() => Boolean(isHeld))
      const file = await room.next(/^request\.txt$/)
      assert.ok(String(await person.attachment(file.content)).includes(`\n│ ${huge}\n`))
      await room.say('yes', replyingTo(file.event_id))
      // Once a later message waits, that answer has been read.
      const word = await room.pose()
      await until(async () => (await room.status()).counters.waiting === 1)
      proxy.hook = undefined
      last.resolve()

      const post = await room.prompt()
      assert.match(post.content.body, /│ a00000000 .*\n\(\d+ more characters are in the file\.\)\n│ .* z00005999\n/)
      await room.next(/^That did not count, since not all of the request is here yet/)
      await post.answer('no')
      await room.next(/^result: Error/)
      await room.next(new RegExp(`^re ${word}$`))

      await start('matrix_read_recent_messages', { last: 50 })
      assert.doesNotMatch((await room.next(/^result: /)).content.body, /request\.txt|a00000000/)
      await start('matrix_get_attachment', { eventId: file.event_id })
      await room.next(/^result: Error: .*no attachment that you may read/)
    })

    await t.test('if the file cannot be posted, the decision stays in DSH', async () => {
      // A refusal ends it at once, and a failure after a few attempts.
      proxy.hook = (exchange) => isUpload(exchange) && exchange.respond({ status: encrypted ? 413 : 500 })
      await start('guarded', { command: huge })
      await staysInDsh('Not all of it could be posted here.')
      proxy.hook = undefined
    })

    await t.test('so it does if the arguments are not known', async () => {
      await start('asking', { unseen: true })
      await staysInDsh('Its arguments are not known here.')
    })
  })
}
