// What a turn leaves running stays its chat's, in a real DSH. The rules themselves are in src/bridge/tests.
import assert from 'node:assert/strict'
import { test } from 'node:test'
import { since } from '../../harness/hosts.mjs'
import { whileDown } from '../../harness/journal.mjs'
import { inThread, unique } from '../../harness/matrix.mjs'
import { calling, owned, Room, threadOf } from '../../harness/rooms.mjs'
import { slowCommand } from '../../harness/shell.mjs'
import { team } from '../../harness/team.mjs'
import { until } from '../../harness/until.mjs'

test('work outlasts its conversation, a reload and a restart', async (t) => {
  const bridge = await owned(t, { settings: { permissions: 'danger-full-access' } })
  const { room, model, workspace, dsh, person, bot } = bridge
  const isReport = ({ prompt }) => prompt.includes('background job')

  async function startJob() {
    const job = slowCommand(workspace, { background: true })
    await room.request([job.reply, 'It runs.'])
    await room.next(/^It runs/)
    return job
  }

  await t.test('a job reports after !new, and when it ends while the plugin is unloaded', async () => {
    const [job, conversation] = [await startJob(), await room.conversation()]
    await room.command('!new', /^Started a fresh/)
    await room.command('!status', /Working for it:\njob-\w{4}: for i in/)
    model.once(isReport, 'It has ended.')
    await whileDown(dsh, async () => {
      job.finish()
      await until(async () => JSON.stringify(await conversation.history()).includes('It has ended.'))
    })
    await room.next(/^It has ended/)
    await dsh.reload()
    assert.deepEqual(await room.rest(), [])
  })

  await t.test('so does one that a turn starts after a reload, before the homeserver has answered', async () => {
    const [job, turn, back] = [slowCommand(workspace, { background: true }), model.hold(), Promise.withResolvers()]
    await room.pose()
    await turn.reached()
    const conversation = await room.conversation()
    await whileDown(dsh, () => (bridge.proxy.hook = () => back.promise))
    model.once(() => true, 'It has begun.')
    turn.release(job.reply)
    await conversation.idle().finally(back.resolve)
    await room.next(/^It has begun/)
    model.once(isReport, 'That has ended too.')
    job.finish()
    await room.next(/^That has ended too/)
  })

  await t.test('a job is stopped by its name', async () => {
    await startJob()
    const [name] = (await room.command('!status', /job-/)).match(/job-\w+/)
    await room.command(`!stop ${name}`, /^Stopped job-/)
    await until(async () => !(await room.command('!status', /^The agent/m)).includes('job-'))
  })

  await t.test('a goal does not hold up !new, reports after it, and !stop all ends its rounds', async () => {
    const objective = unique('objective')
    const isRound = ({ prompt }) => prompt.includes(objective) && /round/i.test(prompt)
    const [first, second] = [model.hold(isRound), model.hold(isRound)]
    await room.request([calling('create_goal', { objective }), 'I have a goal.'])
    await room.next(/^I have a goal/)
    const conversation = await room.conversation()
    await first.reached()
    await room.command('!new', /^Started a fresh/)
    first.release('One round is done.')
    await room.next(/^🎯 goal-\w+, round 1\n\nOne round is done/)
    await second.reached()
    await room.command('!stop all', /Jobs, goals and schedules: 1\./)
    await room.next(/^Stopped before the agent had finished/)
    await conversation.idle()
    second.release('Too late.')
    assert.doesNotMatch(await room.command('!status', /^The agent is idle/m), /goal-/)
  })

  await t.test('a restart that ends a job says so once, and rings', async () => {
    await startJob()
    await dsh.restart()
    const { content } = await room.next(/^DSH was restarted, which has ended the background job/)
    assert.equal(content.msgtype, 'm.text')
    await dsh.reload()
    assert.ok(!(await room.rest()).some((body) => body.includes('restarted')))
  })

  await t.test('an answer follows a room that was upgraded before the agent is invited to the new one', async () => {
    const old = await Room.served(bridge, { name: 'Old' })
    const command = slowCommand(workspace)
    await old.request([command.reply, 'Here it is.'])
    const conversation = await old.conversation()
    await until(async () => JSON.stringify(await conversation.history().catch(() => '')).includes(command.file))
    const { replacement_room } = await person.inRoom('POST', old.id, '/upgrade', { new_version: '11' })
    await old.status({ detail: 'room-upgraded' })
    command.finish()
    await conversation.idle()
    await person.inRoom('POST', replacement_room, '/invite', { user_id: bot.userId })
    await new Room(bridge, replacement_room).next(/^Here it is/)
  })
})

test('a schedule keeps its asker’s rights and place', { skip: !since('0.2.1') && 'no scheduler' }, async (t) => {
  const { bridge, room, guest, runs } = await team(t, { dsh: {} })
  const { model, dsh } = bridge

  async function schedule(seconds) {
    const prompt = unique('reminder')
    await room.request([calling('schedule_create', { title: 'Later', prompt, after_seconds: seconds }), 'Noted.'])
    await room.next(/^Noted/)
    return { prompt, due: Date.now() + (seconds + 1) * 1000 }
  }

  await t.test('when it falls due as DSH starts, in a conversation where a guest has used a tool', async () => {
    await room.request([calling('counted', { mark: 'guest' }), 'Counted.'], inThread(await room.say('root')), guest)
    await (await room.prompt()).answer('yes')
    await room.next(/^Counted/)
    const { prompt, due } = await schedule(8)
    await dsh.stop()
    await until(() => Date.now() > due)
    model.script(prompt, calling('counted', { mark: 'owner' }), 'It is time.')
    await dsh.start()
    assert.equal(threadOf(await room.next(/^⏰ `Later`\n\nIt is time/)), undefined)
    assert.deepEqual(await runs(), ['owner'])
  })

  await t.test('and is listed and stopped after !new', async () => {
    await schedule(3600)
    await room.command('!new', /^Started a fresh/)
    const [name] = (await room.command('!status', /^schedule-\w+ \(next .*\d\d:\d\d\)$/m)).match(/schedule-\w+/)
    await room.command(`!stop ${name}`, /^Stopped schedule-/)
    assert.doesNotMatch(await room.command('!status', /^The agent/m), /schedule-/)
  })
})
