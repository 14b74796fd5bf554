// Each request ends in one answer, chosen silence or one notice, in its own room and thread.
import assert from 'node:assert/strict'
import { test } from 'node:test'
import { Peer } from '../../harness/peers.mjs'
import { whileDown } from '../../harness/journal.mjs'
import { inThread } from '../../harness/matrix.mjs'
import { ROOMS } from '../../harness/phone.mjs'
import { calling, owned, threadOf } from '../../harness/rooms.mjs'
import { slowCommand } from '../../harness/shell.mjs'
import { until } from '../../harness/until.mjs'

const sending = (body) => calling('matrix_send_message', { body })

for (const [kind, encrypted] of ROOMS) {
  test(`${kind}: what a request ends in`, async (t) => {
    const bridge = await owned(t, {
      encrypted,
      settings: { permissions: 'danger-full-access', rooms: { '*': { respondToAll: false } } },
    })
    const { room, model, workspace, dsh } = bridge

    for (const reply of ['final', 'stream']) {
      await t.test(`${reply}: the result follows “On it”, and neither narration nor a repeat is posted`, async () => {
        await bridge.change({ rooms: { '*': { reply, respondToAll: false } } })
        await room.request([sending('On it.'), calling('matrix_list_members', {}, 'Let me look.'), 'The result.'])
        assert.equal(Boolean((await room.next(/^On it\.$/)).wire), encrypted)
        assert.equal(Boolean((await room.next(/^The result\.$/)).wire), encrypted)
        await room.request([sending('Said once.'), 'Said once.'])
        await room.next(/^Said once\.$/)
        assert.deepEqual(await room.rest(), [])
      })
    }

    await t.test('the model can stay silent, and the browser’s turns stay in the browser', async () => {
      const conversation = await room.conversation()
      await conversation.turnEnd(await room.request(['NO_REPLY']))
      await conversation.ask('Between us.')
      assert.deepEqual(await room.rest(), [])
    })

    await t.test('a failure gets one notice with its cause, and none of the provider’s text', async () => {
      await room.request([{ status: 402, message: 'Insufficient Balance for sk-secret' }])
      assert.equal((await room.next(/no balance left\. Top it up/)).content.msgtype, 'm.text')
      assert.deepEqual(await room.rest(), [])
    })

    await t.test('a stopped turn gets one notice', async () => {
      const turn = model.hold()
      await room.pose()
      await turn.reached()
      await room.command('!stop', /^Stopped before/)
      assert.deepEqual(await room.rest(), [])
    })

    await t.test('two threads that ask while it is busy each get their own answer', async () => {
      const roots = [await room.say('first root'), await room.say('second root')]
      const turn = model.hold()
      await room.pose()
      await turn.reached()
      const waiting = await room.request([sending('On the first.'), 'First answer.'], inThread(roots[0]))
      await room.request(['Second answer.'], inThread(roots[1]))
      await until(async () => (await room.status()).counters.waiting === 2)
      turn.release('NO_REPLY')
      const posts = [
        await room.next(/^On the first/),
        await room.next(/^First answer/),
        await room.next(/^Second answer/),
      ]
      assert.deepEqual(posts.map(threadOf), [roots[0], roots[0], roots[1]])
      assert.equal(posts[1].content['m.relates_to']['m.in_reply_to'].event_id, waiting)
    })

    await t.test('a background job reports in the thread that asked for it', async () => {
      const [root, job] = [await room.say('a third root'), slowCommand(workspace, { background: true })]
      await room.request([job.reply, 'I will report back.'], inThread(root))
      await room.next(/^I will report back/)
      await room.ask()
      model.once(({ prompt }) => prompt.includes('background job'), 'The job is done.')
      job.finish()
      assert.equal(threadOf(await room.next(/^The job is done/)), root)
    })

    await t.test('so does one that ends after a reload, while the room is still catching up', async () => {
      const [job, conversation] = [slowCommand(workspace, { background: true }), await room.conversation()]
      await room.request([job.reply, 'It runs.'])
      await room.next(/^It runs/)
      await until(async () => (await room.status()).counters.sendsPending === 0)
      const [asked, caughtUp] = [Promise.withResolvers(), Promise.withResolvers()]
      await whileDown(dsh, async () => {
        await room.say('Missed.')
        bridge.proxy.hook = ({ path }) => path.endsWith(`${room.id}/messages`) && (asked.resolve(), caughtUp.promise)
      })
      await asked.promise
      model.once(({ prompt }) => prompt.includes('background job'), 'It has ended.')
      job.finish()
      const answered = async () => JSON.stringify(await conversation.history()).includes('It has ended.')
      await until(answered).finally(caughtUp.resolve)
      await room.next(/^It has ended/)
    })

    await t.test('so does a subagent', async () => {
      const child = model.hold(
        ({ prompt, tools }) => prompt.includes('count the birds') && !tools.includes('matrix_react'),
      )
      const args = { description: 'Count', prompt: 'count the birds', run_in_background: true }
      await room.request([calling('subagent', args), 'A helper is counting.'])
      await room.next(/^A helper is counting/)
      await child.reached()
      model.once(({ prompt, tools }) => tools.includes('matrix_react') && /subagent/i.test(prompt), 'Seven birds.')
      child.release('seven')
      await room.next(/^Seven birds/)
    })

    await t.test('so does a worker that nobody waited for, while mail that answers nothing stays in DSH', async () => {
      const [worker, stranger] = [await Peer.join(dsh, 'worker'), await Peer.join(dsh, 'stranger')]
      const work = model.hold(({ prompt }) => prompt.includes('weigh the seed'))
      await room.request([calling('send_message', { to: worker.name, message: 'weigh the seed' }), 'Asked the worker.'])
      await room.next(/^Asked the worker/)
      const [, to] = (await work.reached()).prompt.match(/\[message from session (\S+)/)
      model.once(({ prompt }) => prompt.includes('three grams'), 'It weighs three grams.')
      work.release(calling('send_message', { to, message: 'three grams' }))
      await room.next(/^It weighs three grams/)
      await stranger.tell(to, 'unasked news')
      await (await room.conversation()).turnEnd('unasked news')
      assert.deepEqual(await room.rest(), [])
    })

    await t.test('a report that a browser’s turn takes in is announced, and that turn is not posted', async () => {
      const [job, conversation] = [slowCommand(workspace, { background: true }), await room.conversation()]
      await room.request([job.reply, 'Started.'])
      await room.next(/^Started/)
      const turn = model.hold()
      await conversation.prompt('a private matter')
      await turn.reached()
      const queued = async () =>
        (await conversation.history()).filter(({ type }) => type === 'agent/inbox/spliced').length
      const before = await queued()
      job.finish()
      await until(async () => (await queued()) > before)
      turn.release(calling('matrix_list_members'))
      await room.next(/has reported back/)
      assert.deepEqual(await room.rest(), [])
    })
  })
}
