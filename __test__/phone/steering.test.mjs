// DSH's own commands, skills and goals from a room. The rules themselves are in src/bridge/tests.
import assert from 'node:assert/strict'
import { mkdirSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { test } from 'node:test'
import { Conversation } from '../../harness/conversation.mjs'
import { mentioning } from '../../harness/matrix.mjs'
import { USAGE } from '../../harness/model.mjs'
import { calling, owned, reporting, Room } from '../../harness/rooms.mjs'
import { until } from '../../harness/until.mjs'

test('steering DSH from a room', async (t) => {
  const bridge = await owned(t, { dsh: { plugins: ['guarded', 'commanding'] } })
  const { room, model, workspace, dsh, bot } = bridge
  const skill = join(workspace.path, '.agents/skills/review')
  mkdirSync(skill, { recursive: true })
  writeFileSync(join(skill, 'SKILL.md'), '---\nname: review\ndescription: Reviews a change\n---\nMind the commas.\n')
  const team = await Room.served(bridge)
  const guest = await team.admit('Bo')
  const tokens = async () =>
    Number((await room.command('!status', /Tokens/)).match(/today: ([\d,]+)/)[1].replace(',', ''))

  await t.test('!permission holds from the first turn, and asks before full access', async () => {
    await room.command('!permission Read-only.', /^The permissions of this conversation are now read-only/)
    await room.ask()
    await room.say('/permission danger-full-access')
    const post = await room.prompt(/^Approve the permissions danger-full-access\?/)
    await room.command('!permission', /^The permissions are read-only\. .*\nworkspace-write/s)
    await post.answer('yes')
    await room.next(/^Approved by Ada: danger-full-access/)
    await room.command('!status', /^Mode: danger-full-access/m)
    await room.command('!permission workspace-write', /are now workspace-write/)
    await team.command('!permission read-only', /^Permissions are shown and set only/)
  })

  await t.test('another plugin’s command runs, and its turn answers in the room', async () => {
    await room.command('!weather Oslo', /^Sunny in Oslo$/)
    await team.command('/weather Oslo', /^DSH has run \/weather\.$/)
    model.script('Audit the books', calling('guarded'), reporting)
    await team.say('!audit the books')
    const post = await team.prompt()
    assert.doesNotMatch(post.content.body, /guest/)
    await post.answer('yes')
    await team.next(/^result: it ran$/)
    assert.match(await room.command('!help', /^!help/), /^!weather: Says how it is$.*^!review: Reviews a change$/ms)
  })

  await t.test('an owner’s skill is loaded, a guest’s is not, and any other word is a message', async () => {
    await team.say('/review ask-guest', mentioning(bot), guest)
    await team.next(/^re ask-guest$/)
    assert.doesNotMatch(model.requests.at(-1).text, /Mind the commas/)
    await room.command('!review ask-owner', /^re ask-owner$/)
    assert.match(model.requests.at(-1).prompt, /Mind the commas/)
    await room.command('/tmp is full, ask-path', /^re ask-path$/)
    await room.command('!frobnicate', /^That is no command or skill/)
  })

  await t.test('a goal has 20 rounds, and !retry goes on after !stop', async () => {
    const round = model.hold(({ prompt }) => prompt.includes('Tidy up'))
    await room.command('!goal Tidy up', /^The goal is set, with 20 rounds/)
    await round.reached()
    await room.command('!stop', /^Stopped before .* Send !retry to go on\.$/)
    await until(async () => /^Needs you: the goal has halted/.test(await room.command('!status', /Tokens/)))
    const again = model.hold(({ prompt }) => prompt.includes('Tidy up'))
    await room.command('!retry', /^The goal goes on/)
    await again.reached()
    await room.command('!status', /^goal-\w+ \(round \d of 20\): Tidy up$/m)
    await room.command('!goal', /^Rounds: \d\/20$/m)
    await room.command('!goal clear', /^Goal cleared/)
    again.release('Tidied.')
    await room.next(/^Tidied/)
    await room.command('!retry', /^There is nothing to go on with/)
  })

  await t.test('the to-do list shows, and a subagent’s tokens count', async () => {
    const [before, count, turn] = [await tokens(), model.requests.length, Promise.withResolvers()]
    const todos = ['completed', 'in_progress'].map((status, at) => ({ content: `Step ${at}`, status }))
    model.once(({ prompt }) => prompt.includes('Count the files'), 'Seven.')
    const subagent = calling('subagent', { description: 'Count', prompt: 'Count the files', run_in_background: false })
    await room.request([calling('todo_write', { todos }), subagent, turn.promise])
    await room.next(/^⏳.*\n\nTo do, 1 of 2 done:\n☑ Step 0\n▸ Step 1/)
    await room.command('!status', /^To do \(1\/2 done\): Step 1$/m)
    turn.resolve('Counted.')
    await room.next(/^Counted/)
    await (await room.conversation()).idle()
    assert.equal((await tokens()) - before, (model.requests.length - count) * (USAGE.input + USAGE.output))
  })

  await t.test('the room is told when DSH shortens the conversation', async () => {
    await room.request([{ text: 'Much. '.repeat(2000), usage: { ...USAGE, input: 990_000 } }])
    await room.next(/^Much/)
    model.once(() => true, { status: 400, message: 'This model’s maximum context length is 1000 tokens.' })
    await room.pose()
    await room.next(/^DSH has shortened the conversation/)
  })

  await t.test('!resume takes over a turn that waits, with its request and its result', async () => {
    const desk = await Conversation.create(dsh, workspace)
    await dsh.rpc('session.rename', { sessionId: desk.sessionId, title: 'Release' })
    model.script('Publish it', calling('guarded', { command: 'npm publish' }), reporting)
    await desk.prompt('Publish it')
    await until(async () => (await desk.history()).some(({ type }) => type === 'approval/asked'))
    const [, number] = (await room.command('!sessions', /^1\./)).match(/^(\d+)\. Release \(waits for you\)$/m)
    await room.command(`!resume ${number}`, /^Continuing/)
    const word = await room.pose()
    await (await room.prompt(/^Approve guarded: npm publish/)).answer('yes')
    await room.next(/^result: it ran$/)
    await room.next(new RegExp(`^re ${word}$`))
    assert.match(await room.command('!peers', /Other peers/), /^Not listed: 1 idle/m)
  })

  await t.test('a command that the preset lacks gets a plain reply', async () => {
    await bridge.change({ preset: 'minimal' })
    await room.command('!new', /^Started a fresh/)
    await room.command('!plan Think first', /^This conversation has no command \/plan\./)
  })
})
