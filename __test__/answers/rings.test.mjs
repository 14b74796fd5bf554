// What needs a person makes their phone ring, by Matrix's default push rules, and nothing else does.
import assert from 'node:assert/strict'
import { test } from 'node:test'
import { unique } from '../../harness/matrix.mjs'
import { ROOMS } from '../../harness/phone.mjs'
import { rings } from '../../harness/rings.mjs'
import { calling, owned, Room } from '../../harness/rooms.mjs'
import { until } from '../../harness/until.mjs'

for (const [kind, encrypted] of ROOMS) {
  test(`${kind}: what rings`, async (t) => {
    const bridge = await owned(t, { encrypted })
    const { model, person } = bridge
    const group = await Room.served(bridge, { name: 'Team' })
    const guest = await group.admit('Bo')
    await group.status({ private: false })
    const questions = [{ id: 'q', question: 'Which?' }]

    for (const [name, room] of Object.entries({ direct: bridge.room, group })) {
      const check = async (pattern, expected) => {
        const post = await room.next(pattern)
        assert.equal(await rings(person, post), expected, post.content.body)
        if (room === group) assert.equal(await rings(guest, post), false, post.content.body)
        return post
      }

      await t.test(`${name}: an answer, a question and a failure do, and a command’s reply does not`, async () => {
        await room.request(['The answer.'])
        await check(/^The answer/, true)
        await room.request([{ status: 402, message: 'Insufficient Balance' }])
        await check(/no balance left/, true)
        await room.request([calling('ask_user_question', { questions })])
        await check(/Which\?/, true)
        await room.say('!stop')
        await check(/^Stopped before/, false)
        await room.say('!status')
        await check(/^The agent is idle/m, false)
      })

      await t.test(`${name}: of a goal’s rounds only the last does`, async () => {
        const objective = unique('objective')
        const isRound = ({ prompt }) => prompt.includes(objective) && /round/i.test(prompt)
        const [first, last] = [model.hold(isRound), model.hold(isRound)]
        await room.request([calling('create_goal', { objective, max_goal_rounds: 2 }), 'I have a goal.'])
        first.release('One round.')
        await check(/^🎯 .*One round/s, false)
        last.release('The last round.')
        await check(/^The last round\.\n\nThe goal is not reached after its 2 rounds/, true)
      })
    }

    await t.test('a guest’s answer and question ring for that guest', async () => {
      await group.request([calling('ask_user_question', { questions }), 'For Bo.'], {}, guest)
      const question = await group.prompt(/^The agent asks: Which\?/)
      assert.equal(await rings(guest, question), true)
      await question.answer('That one', guest)
      const answer = await group.next(/^For Bo/)
      assert.deepEqual([await rings(guest, answer), await rings(person, answer)], [true, false])
    })

    await t.test('findings ring once the turn is over, and progress never', async () => {
      const end = model.hold(({ results }) => results.length)
      await group.request([calling('matrix_list_members', {}, '- One\n- Two\n- Three')])
      const [findings, progress] = [await group.next(/^- One/), await group.next(/^⏳/)]
      end.release('')
      const line = await group.next(/Its answer is above/)
      const edit = await until(async () => (await group.sent()).find(({ content }) => /Finished/.test(content.body)))
      const found = await Promise.all([findings, progress, edit, line].map((post) => rings(person, post)))
      assert.deepEqual(found, [false, false, false, true])
    })
  })
}
