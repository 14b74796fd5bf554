// Owners steer a room's conversation from the room.
import assert from 'node:assert/strict'
import { basename } from 'node:path'
import { test } from 'node:test'
import { Conversation, createWorkspace } from '../../harness/conversation.mjs'
import { ROOMS } from '../../harness/phone.mjs'
import { owned, Room } from '../../harness/rooms.mjs'

for (const [kind, encrypted] of ROOMS) {
  test(`${kind}: the owners' commands`, async (t) => {
    const bridge = await owned(t, { encrypted })
    const { dsh, room, model, workspace } = bridge
    const other = await createWorkspace(dsh)
    const sessionId = async () => (await room.status()).sessionId

    await t.test('!new keeps its place among the messages, behind a running turn', async () => {
      const turn = model.hold()
      const first = await room.pose()
      await turn.reached()
      const [old, second] = [await sessionId(), await room.pose()]
      await room.command('!new', /once the agent has finished/)
      const third = await room.pose()
      turn.release(`re ${first}`)
      await room.next(/^Started a fresh conversation/)
      await room.next(new RegExp(`^re ${third}$`))
      const seenBy = (word) => model.requests.find(({ prompt }) => prompt.includes(word)).text
      assert.ok(seenBy(second).includes(first) && !seenBy(second).includes(third) && !seenBy(third).includes(second))
      assert.deepEqual(
        (await room.bodies()).filter((body) => body.startsWith('re ')),
        [first, second, third].map((word) => `re ${word}`),
      )
      assert.notEqual(await sessionId(), old)
    })

    await t.test('!use moves to another workspace, and returns to the last conversation there', async () => {
      const here = await sessionId()
      assert.ok((await room.command('!use nowhere', /^No workspace has that name/)).includes(other.path))
      await room.command(`!use ${basename(other.path).toUpperCase()}`, /^Now working in .* in a fresh conversation/)
      await room.ask()
      await dsh.reload()
      await room.status({ workspaceId: other.workspaceId })
      await room.command(`!use ${workspace.path}/`, /back in the last conversation/)
      await room.status({ workspaceId: workspace.workspaceId, sessionId: here })
    })

    await t.test('!sessions and !resume continue one that was begun in the browser', async () => {
      const begun = await Conversation.create(dsh, workspace)
      await begun.ask('The password is swordfish.')
      await dsh.rpc('session.rename', { sessionId: begun.sessionId, title: 'From the desk' })
      await room.command('!resume 1', /^Send !sessions/)
      const [, number] = (await room.command('!sessions', /Send !resume and a number/)).match(/^(\d+)\. From the desk/m)
      await room.command(`!resume ${number}`, /^Continuing “From the desk”/)
      assert.match((await room.ask()).request.text, /swordfish/)
    })

    await t.test('!model shows and sets it, and leaves DSH’s default as it was', async () => {
      const usual = (await room.ask()).request.body.model
      assert.match(
        await room.command('!model', /^The model is/),
        new RegExp(`^The model is \\S+/${usual}\\..*deepseek-v4-pro`, 's'),
      )
      await room.command('!model gpt-0', /^No model has that name/)
      await room.command('!model deepseek-v4-pro', /now uses/)
      assert.equal((await room.ask()).request.body.model, 'deepseek-v4-pro')
      const fresh = await Conversation.create(dsh, other, { blank: true })
      assert.deepEqual([(await fresh.ask()).body.model, usual === 'deepseek-v4-pro'], [usual, false])
    })

    await t.test('!compact, !help and a mistyped command', async () => {
      await room.say('!compact')
      await room.next(/^(Compacted \d+ history items|No compactable history|Compaction could not)/)
      assert.ok((await (await room.conversation()).history()).some(({ type }) => type.startsWith('compaction/')))
      assert.match(await room.command('!help', /^!help/), /!use <workspace or path>/)
      await room.command('!sesions', /^Did you mean this\? !sessions/)
      assert.ok(!(await room.ask()).request.text.includes('!sesions'))
    })

    await t.test('with a guest there, no title or path is shown and nothing is resumed', async () => {
      const team = await Room.served(bridge)
      const guest = await team.admit('Bo')
      await team.status({ private: false, memberCount: 3 })
      await team.command('!sessions', /only in a room where every other member is an owner/)
      await team.command('!resume 1', /only in a room where/)
      assert.equal(await team.command('!use nowhere', /^No workspace/), 'No workspace has that name.')
      const { word } = await team.ask()
      await team.say('!new', {}, guest)
      assert.ok((await team.ask()).request.text.includes(word))
      assert.ok(!(await team.bodies()).join().includes(other.path))
    })
  })
}
