// Votes and the desk, in encrypted rooms.
import assert from 'node:assert/strict'
import { test } from 'node:test'
import { Conversation } from '../../harness/conversation.mjs'
import { Element } from '../../harness/element.mjs'
import { inThread, unique, User } from '../../harness/matrix.mjs'
import { calling, owned, reporting, Room, threadOf } from '../../harness/rooms.mjs'

test('in encrypted rooms', async (t) => {
  const bridge = await owned(t, { encrypted: true, dsh: { plugins: ['guarded'] } })
  const { dsh, model, person, room, workspace } = bridge

  await t.test('only the owner’s own vote in that very poll decides', async () => {
    const team = await Room.served(bridge)
    const guest = await team.admit('Bo')
    const sendRaw = (type, content) => person.inRoom('PUT', team.id, `/send/${type}/${unique('raw')}`, content)
    const step = (command) => calling('guarded', { command })
    await team.request([step('one'), step('two'), reporting])
    const first = await team.poll()
    assert.deepEqual(first.labels, ['Approve', 'Reject', 'Approve this tool for the rest of the turn'])
    assert.ok(!JSON.stringify(first.wire).includes((await team.prompt()).code))
    const { wire } = await person.event(team.id, await first.vote('Approve'))
    await team.next(/^Approved by Ada: one$/)
    await first.ended()

    const second = await team.poll()
    const aimed = { ...wire.content, 'm.relates_to': { rel_type: 'm.reference', event_id: second.event_id } }
    for (const replay of [wire.content, aimed]) await sendRaw('m.room.encrypted', replay)
    await second.vote('Approve', person, first.event_id)
    await second.vote('Approve', { send: (_, content, type) => sendRaw(type, content) })
    await second.vote('Approve', guest)
    await team.next(/^Only an owner or an approver can answer that/)
    const stranger = await Element.signIn(Object.assign(new User(), person))
    await stranger.learnDevice(bridge.bot.userId, bridge.deviceId)
    await second.vote('Approve', stranger)
    await team.next(/^The agent has not read this, because it came from a session that you have not verified/)
    await second.vote('Reject')
    await team.next(/^Rejected by Ada: two$/)
    await team.command('!away', /^!away works only in an encrypted room where every other member is an owner/)
  })

  const desk = await Conversation.create(dsh, workspace)
  await dsh.rpc('session.rename', { sessionId: desk.sessionId, title: 'Desk' })
  const finish = async (text) => {
    model.once(({ prompt }) => prompt.includes(`Say ${text}`), text)
    await desk.ask(`Say ${text}`)
  }

  await t.test('nothing comes from the desk before !away, and a turn that a restart ends does', async () => {
    await finish('Too early.')
    const turn = model.hold()
    await desk.prompt('Work on.')
    await turn.reached()
    await room.command('!status', /^Desk \(desk\): Thinking/m)
    await room.command('!away', /^You are away/)
    await bridge.restart()
    const root = await room.next(/^\[Desk\] From your desk/)
    await room.next(/^\[Desk\] DSH was restarted before .* Send !retry/)
    model.once(({ prompt }) => prompt.includes('go on with it'), 'Gone on.')
    await room.command('!retry', /^\[Desk\] Gone on/, inThread(root.event_id))
  })

  await t.test('a prompt in the browser takes it back, until the owner writes in its thread', async () => {
    await finish('At the desk.')
    const thread = threadOf(await room.next(/^\[Desk\] This conversation goes on at the desk/))
    const request = await desk.ask()
    assert.ok(!request.tools.includes('matrix_send_message'))
    await room.command('ask-again', /^\[Desk\] re ask-again/, inThread(thread))
    assert.match(model.requests.at(-1).text, /At the desk/)
    await room.command('!away off', /^Welcome back/)
    await finish('Too late.')
    assert.deepEqual(await room.rest(), [])
  })

  await t.test('!away ends when the room stops being private', async () => {
    await room.command('!away', /^You are away/)
    await room.admit('Cy')
    await room.next(/^!away has ended/)
    await finish('A secret.')
    assert.doesNotMatch((await room.rest()).join(), /secret/)
  })
})
