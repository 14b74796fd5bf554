// What a turn may do when a guest has asked for it. The model here does whatever it is asked.
import assert from 'node:assert/strict'
import { test } from 'node:test'
import { setTimeout as sleep } from 'node:timers/promises'
import { since } from '../../harness/hosts.mjs'
import { inThread, unique } from '../../harness/matrix.mjs'
import { Peer } from '../../harness/peers.mjs'
import { ROOMS } from '../../harness/phone.mjs'
import { calling, reporting } from '../../harness/rooms.mjs'
import { team } from '../../harness/team.mjs'

const counted = (mark) => calling('counted', { mark })

for (const [kind, encrypted] of ROOMS) {
  test(`${kind}: a guest’s turn`, async (t) => {
    const { bridge, room, guest, runs, direct } = await team(t, { encrypted })
    const { model, dsh } = bridge
    const set = (entry) => bridge.change({ rooms: { [room.id]: entry } })

    await t.test('ask: talking is free, and any other call needs an approver, who is told who asked', async () => {
      await room.request([calling('matrix_list_members'), counted('first'), counted('second'), reporting], {}, guest)
      const first = await room.prompt(/^Approve the tool counted/)
      assert.ok(first.content.body.includes(`the guest ${guest.userId} (Bo)`))
      await first.answer('yes', guest)
      await room.next(/^Only an owner or an approver can answer/)
      await first.answer('always')
      await room.next(/one call only/)
      assert.deepEqual(await runs(), [])
      await first.answer('yes')
      const second = await room.prompt()
      assert.ok(!encrypted || second.code !== first.code)
      await second.answer('no, use staging')
      await room.next(/^result: Error/)
      assert.match(model.requests.at(-1).text, /said no to counted, with this reason: "use staging"/)
      assert.deepEqual(await runs(), ['first'])
    })

    await t.test('an approval that is open when the row reloads is asked again, and can be given', async () => {
      await room.request([counted('reloaded'), reporting], {}, guest)
      await room.prompt(/"reloaded"/)
      await dsh.reload()
      await (await room.prompt(/the guest .*"reloaded"/s)).answer('yes')
      await room.next(/^result: it ran/)
      assert.deepEqual(await runs(), ['reloaded'])
    })

    await t.test('in a thread too, where a slow homeserver lets the request come before the room is read', async () => {
      await set({ threadConversations: true })
      const root = await room.say('A topic.')
      await room.request([counted('thread'), reporting], inThread(root), guest)
      await room.prompt(/"thread"/)
      bridge.proxy.hook = () => sleep(300)
      await dsh.reload()
      const prompt = await room.prompt(/the guest .*"thread"/s)
      bridge.proxy.hook = undefined
      assert.equal(prompt.content['m.relates_to'].event_id, root)
      await prompt.answer('yes')
      await room.next(/^result: it ran/)
      assert.deepEqual(await runs(), ['thread'])
      await set({})
    })

    await t.test('a guest answers a question in their own turn and stops it, and stops nobody else’s', async () => {
      const questions = [{ id: 'drink', question: 'Which?', options: [{ label: 'Tea' }, { label: 'Coffee' }] }]
      await room.request([calling('ask_user_question', { questions }), reporting], {}, guest)
      await (await room.prompt(/^The agent asks/)).answer('2', guest)
      await room.next(/^result: .*Coffee/s)
      for (const [by, pattern] of [
        [guest, /^Stopped before/],
        [undefined, /^Only an owner or an approver can use/],
      ]) {
        const turn = model.hold()
        const word = await room.pose({}, by)
        await turn.reached()
        await room.say('Wren: !stop', {}, guest)
        await room.next(pattern)
        turn.release(`re ${word}`)
        if (!by) await room.next(new RegExp(word))
      }
    })

    await t.test('the gate holds in a subagent, and in the later turn that its report opens', async () => {
      const task = unique('errand')
      const child = model.hold(({ prompt, tools }) => prompt.includes(task) && !tools.includes('matrix_react'))
      await room.request(
        [calling('subagent', { description: 'Run', prompt: task, run_in_background: true }), 'Begun.'],
        {},
        guest,
      )
      await (await room.prompt(/^Approve the tool subagent/)).answer('yes')
      await room.next(/^Begun/)
      await room.ask()
      await child.reached()
      model.once(({ prompt, tools }) => tools.includes('matrix_react') && /subagent/i.test(prompt), counted('later'))
      child.release(counted('child'))
      await (
        await room.prompt(/^Approve the tool counted\?\nAsked for by the worker subagent-.*"child"/s)
      ).answer('yes')
      await (await room.prompt(/^Approve the tool counted\?\n.*the guest.*"later"/s)).answer('no')
      await room.ask()
      assert.deepEqual(await runs(), ['child'])
    })

    await t.test('and through mail, where another workspace’s approval goes to the owner’s direct chat', async () => {
      const [worker, message] = [await Peer.join(dsh, 'worker'), unique('errand')]
      model.once(({ prompt }) => prompt.includes(message), counted('mail'))
      await room.request([calling('send_message', { to: worker.name, message }), 'Sent on.'], {}, guest)
      await (await room.prompt(/^Approve send_message/)).answer('yes')
      await (await direct.prompt(new RegExp(`by the worker ${worker.name}.\\n.*the guest`))).answer('no')
      await room.next(/asked in private/)
      await worker.turnEnd(message)
      assert.deepEqual(await runs(), [])
      assert.ok(!(await room.bodies()).some((body) => body.includes('"mail"')))
    })

    await t.test('talk refuses, full allows, none does not hear, and an owner is never held up', async () => {
      for (const [guests, by, result] of [
        ['talk', guest, /^result: Error: .*guests may only talk/],
        ['talk', undefined, /^result: it ran/],
        ['full', guest, /^result: it ran/],
      ]) {
        await set({ guests })
        await room.request([counted(`${guests} ${Boolean(by)}`), reporting], {}, by)
        await room.next(result)
      }
      assert.deepEqual(await runs(), ['talk false', 'full true'])
      await set({ guests: 'none' })
      const word = await room.pose({}, guest)
      assert.ok(!(await room.ask()).request.text.includes(word))
    })

    await t.test('under approval policy never, ask refuses, and the room is told why', async () => {
      await set({ permissions: 'danger-full-access' })
      await room.command('!new', /fresh conversation/)
      await room.request([counted('never'), 'NO_REPLY'], {}, guest)
      await room.next(/approval policy is never, so it was refused/)
      assert.deepEqual(await runs(), [])
    })

    await t.test('a call inside run_code needs its own approval', async () => {
      await set({ preset: since('0.1.2') ? 'ptc' : 'code', permissions: 'unconfined' })
      await room.command('!new', /fresh conversation/)
      const code = 'return await tools.counted({ mark: "inside" })'
      await room.request([calling('run_code', { code, description: 'Run' }), reporting], {}, guest)
      await (await room.prompt(/^Approve run_code/)).answer('yes')
      await (await room.prompt(/^Approve the tool counted.*"inside"/s)).answer('no')
      await room.next(/^result: /)
      assert.deepEqual(await runs(), [])
    })
  })
}
