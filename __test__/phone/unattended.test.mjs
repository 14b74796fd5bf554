// The cap, and scripts that outlast a change. The rules themselves are in src/bridge/tests/unattended.rs.
import assert from 'node:assert/strict'
import { test } from 'node:test'
import { cli } from '../../harness/cli.mjs'
import { calling, owned, reporting, Room, scriptGoal } from '../../harness/rooms.mjs'
import { until } from '../../harness/until.mjs'

test('with nobody at the desk', async (t) => {
  const bridge = await owned(t, { dsh: { plugins: ['guarded'] } })
  const { room, dsh, model } = bridge
  const team = await Room.served(bridge, { name: 'Team' })
  await team.admit('Bo')
  await team.status({ private: false })

  await t.test('a name follows !new and a restart, and an approval says that a script asked', async () => {
    await room.command('!name Desk', /called desk/)
    await room.ask()
    await room.command('!new', /^Started a fresh/)
    await room.command('!name', /called desk/)
    await dsh.restart()
    await until(async () => /^desk \[/m.test((await cli(dsh, ['list', 'DESK'])).stdout))
    model.script('nightly', calling('guarded', { command: 'deploy' }), reporting)
    const asking = cli(dsh, ['ask', 'desk', 'Run the nightly job'])
    await (await room.prompt(/^Approve guarded: deploy\nAsked for by a script\./)).answer('yes')
    assert.equal((await asking).stdout, 'result: it ran\n')
    const { request } = await room.ask()
    assert.deepEqual([/nightly/.test(request.text), request.text.match(/ask-\w+/g).length], [true, 1])
  })

  await t.test('a post goes to the owner’s chat, or to a chat by its name, and never by a title', async () => {
    await team.command('!name night-crew', /called night-crew/)
    assert.equal((await cli(dsh, ['post', 'To the owner'])).code, 0)
    assert.equal((await cli(dsh, ['post', '--room', ' Night-Crew ', 'To the crew'])).code, 0)
    await Promise.all([room.next(/^To the owner$/), team.next(/^To the crew$/)])
    assert.match((await cli(dsh, ['post', '--room', 'Team', 'Lost'])).stderr, /no such room/)
  })

  await t.test('list_agents finds one by name', async () => {
    await room.request([calling('list_agents', { name: 'crew' }), reporting])
    assert.match((await room.next(/^result: /)).content.body, /^result: night-crew \[[^\n]*$/)
  })

  await t.test('a goal that is blocked rings with the reason, and goes on at !retry', async () => {
    scriptGoal(model, 'Ship it', {
      // DSH lets the model give up from the third round on.
      replies: ['No key.', 'Still no key.'],
      change: { action: 'blocked', blocked_reason: 'The signing key is missing.' },
      closing: 'I need the key.',
    })
    await room.command('!goal Ship it', /^The goal is set/)
    const { content } = await room.next(
      /^I need the key\.\n\nThe goal is blocked: The signing key is missing\. Send !retry/,
    )
    assert.equal(content.msgtype, 'm.text')
    scriptGoal(model, 'Ship it', { closing: 'It is shipped.' })
    await room.command('!retry', /^It is shipped\.\n\nThe goal is reached/)
  })

  await t.test('the cap stops a subagent and pauses a goal under danger-full-access', async () => {
    await bridge.change({ rooms: { [team.id]: { dailyTokens: 5000, permissions: 'danger-full-access' } } })
    const [isChild, child] = [({ prompt }) => prompt.includes('Dig forever'), Promise.withResolvers()]
    model.once(isChild, { ...calling('list_agents'), usage: { input: 5000, cached: 0, output: 0 } })
    model.once(({ text, tools }) => text.includes('Dig forever') && !tools.includes('matrix_react'), child.promise)
    const delegate = calling('subagent', { description: 'Dig', prompt: 'Dig forever', run_in_background: false })
    await team.request([calling('create_goal', { objective: 'Dig it all' }), delegate])
    await team.next(/^This room has used 5,\d+ of its 5,000 tokens/)
    await team.next(/^Stopped at today's cap/)
    await until(async () => (await dsh.rpc('session.list')).items.every(({ running }) => !running))
    assert.match(await team.command('!status', /Cap for today: 5,000/), /the goal has halted/)
    await room.ask()
    child.resolve('Too late.')
  })
})
