// An owner's workers: their approvals, and seeing and stopping them from a room.
import assert from 'node:assert/strict'
import { existsSync } from 'node:fs'
import { join } from 'node:path'
import { test } from 'node:test'
import { Conversation } from '../../harness/conversation.mjs'
import { host } from '../../harness/fixture.mjs'
import { unique } from '../../harness/matrix.mjs'
import { heartbeats, Peer, rootOf } from '../../harness/peers.mjs'
import { calling, reporting, Room } from '../../harness/rooms.mjs'
import { team } from '../../harness/team.mjs'
import { until } from '../../harness/until.mjs'

/** Has the room's agent hand a task to a peer, whose model then gives `reply`. */
async function delegate(room, worker, reply, name = worker.name) {
  const message = unique('errand')
  const turn = worker.dsh.model.hold(({ prompt }) => prompt.includes(message))
  await room.request([calling('send_message', { to: name, message }), `Handed over ${message}.`])
  await room.next(new RegExp(message))
  await turn.reached()
  if (reply) turn.release(reply)
  return message
}

test('workers in the same DSH', async (t) => {
  const { bridge, room, direct } = await team(t)
  const { dsh, model, workspace } = bridge

  await t.test('one in the room’s workspace asks in the room, under its name', async () => {
    const before = heartbeats(rootOf(dsh)).map(({ name }) => name)
    const worker = await Conversation.create(dsh, workspace)
    const { name } = await until(() =>
      heartbeats(rootOf(dsh)).find(({ name, cwd }) => cwd === workspace.path && !before.includes(name)),
    )
    const message = await delegate(room, worker, calling('guarded'), name)
    const post = await room.prompt(new RegExp(`^Approve .*guarded.*\\nAsked for by the worker ${name}`))
    assert.match(await room.command('!peers', /workers:/), new RegExp(`^This room's workers:\\n${name}: [a-z ]+$`))
    await post.answer('yes')
    await worker.turnEnd(message)
    assert.equal(model.requests.at(-1).results[0].text, 'it ran')
  })

  await t.test('a subagent’s own approval, which DSH would reject, is asked in the room', async () => {
    const task = unique('errand')
    model.once(({ prompt, tools }) => prompt.includes(task) && !tools.includes('matrix_react'), calling('guarded'))
    const afterCall = model.hold(({ results, tools }) => results.length && !tools.includes('matrix_react'))
    await room.request([calling('subagent', { description: 'Run', prompt: task, run_in_background: false }), 'Sent.'])
    await (await room.prompt(/by the worker subagent-/)).answer('yes')
    assert.equal((await afterCall.reached()).results[0].text, 'it ran')
    afterCall.release('Done.')
    await room.next(/^Sent/)
  })

  await t.test('a browser turn’s approval goes to the owner’s direct chat, and not to a shared room', async () => {
    const call = await (await room.conversation()).startCall('guarded', { secret: 'plan' })
    await (await direct.prompt(/"plan"/)).answer('yes')
    assert.equal(await call.result(), 'it ran')
    assert.ok(!JSON.stringify(await room.bodies()).includes('plan'))
  })

  await t.test('always allows one tool until the turn ends', async () => {
    await room.request([calling('guarded'), calling('guarded'), calling('guarded'), 'Three runs.'])
    await (await room.prompt()).answer('always')
    await room.next(/^Three runs/)
    await room.request([calling('guarded', { turn: 'next' }), reporting])
    await (await room.prompt(/"next"/)).answer('no')
    await room.next(/^result: Error/)
  })

  await t.test('!stop with a name stops a worker of this room, and of no other', async () => {
    const worker = await Peer.join(dsh, 'worker')
    const message = await delegate(room, worker)
    await direct.command(`!stop ${worker.name}`, /^No worker of that name/)
    await room.command(`!stop ${worker.name}`, new RegExp(`^Stopped ${worker.name}`))
    assert.equal(await worker.turnEnd(message), 'aborted')
  })

  await t.test('in private, !status shows every room, and !stop all ends what they began', async () => {
    await bridge.change({ permissions: 'danger-full-access' })
    const [other, worker] = [await Room.served(bridge, { name: 'Other' }), await Peer.join(dsh, 'worker')]
    const command = 'trap "touch killed; exit" TERM; touch started; for i in $(seq 900); do sleep 0.1; done'
    await other.request([calling('bash', { command, description: 'Wait', run_in_background: true }), 'Begun.'])
    await other.next(/^Begun/)
    await until(() => existsSync(join(workspace.path, 'started')))
    const message = await delegate(room, worker)
    const turn = model.hold()
    await room.pose()
    await turn.reached()
    const dropped = await room.pose()
    await until(async () => (await room.status()).counters.waiting === 1)
    await direct.ask()
    const status = await direct.command('!status', /^The agent is idle/m)
    assert.match(
      status,
      /\nElsewhere:\nTeam: Thinking, \d+ s; worker-\w+ is working; 1 waiting\nOther: job-\w+ is working\n[^]*Workspace: .*\nConversation: .*\nModel: deepseek/,
    )
    assert.doesNotMatch(await room.command('!status', /^The agent is thinking/m), /Workspace|Elsewhere/)
    await room.command('!stop all', /Nothing was stopped/)
    await direct.command('!stop all', /Turns: 2\. Messages dropped: 1\.$/)
    await room.next(/messages that waited here get no answer/)
    assert.equal(await worker.turnEnd(message), 'aborted')
    await until(() => existsSync(join(workspace.path, 'killed')))
    assert.ok(!(await room.ask()).request.text.includes(dropped))
  })

  await t.test('after a reload, !stop all also reaches a room that is still catching up', async () => {
    const turn = model.hold()
    await room.pose()
    await turn.reached()
    await dsh.patch({ rows: { 'dsh-matrix': { disabled: true } } })
    await room.say('Missed.')
    const [asked, caughtUp] = [Promise.withResolvers(), Promise.withResolvers()]
    bridge.proxy.hook = ({ path }) => path.endsWith(`${room.id}/messages`) && (asked.resolve(), caughtUp.promise)
    await dsh.patch({ rows: { 'dsh-matrix': { disabled: false } } })
    await asked.promise
    const answer = await direct.command('!stop all', /^Stopped all/).finally(caughtUp.resolve)
    assert.match(answer, /Turns: 1\./)
    await room.ask()
  })
})

test('a worker in another process: the room is told that it waits, can stop it, and a guest’s rights go with the mail', async (t) => {
  const { bridge, room, guest } = await team(t)
  const rows = { crosstalk: { config: { homeDir: rootOf(bridge.dsh) } } }
  const elsewhere = await host(t, { rows, plugins: ['guarded', 'counted'] })
  const worker = await Peer.join(elsewhere, 'faraway')
  const message = await delegate(room, worker, calling('guarded'))
  await room.next(
    new RegExp(`^The worker ${worker.name} waits for an approval or an answer in another DSH on this machine\\.$`),
  )
  await room.command(`!stop ${worker.name}`, /^Asked .* to stop/)
  assert.equal(await worker.turnEnd(message), 'aborted')

  elsewhere.model.once(({ prompt }) => prompt.includes('for a guest'), calling('counted', { mark: 'far' }))
  await room.request([calling('send_message', { to: worker.name, message: 'for a guest' }), 'NO_REPLY'], {}, guest)
  await (await room.prompt()).answer('yes')
  await room.next(/^The worker .* waits/)
  assert.deepEqual(await elsewhere.rpc('runs', {}, '/test-counted'), [])
})
