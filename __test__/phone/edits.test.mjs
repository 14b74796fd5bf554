// Edited messages.
import assert from 'node:assert/strict'
import { test } from 'node:test'
import { editing, mentioning } from '../../harness/matrix.mjs'
import { ROOMS } from '../../harness/phone.mjs'
import { calling } from '../../harness/rooms.mjs'
import { team } from '../../harness/team.mjs'
import { until } from '../../harness/until.mjs'

for (const [kind, encrypted] of ROOMS) {
  test(`${kind}: edits`, async (t) => {
    const { bridge, room, guest } = await team(t, { encrypted })
    const { model, bot } = bridge
    const edit = (id, body, by) => room.say(`* ${body}`, editing(id, body), by)
    const prompted = (text) => until(() => model.requests.find(({ prompt }) => prompt.includes(text)))
    const read = () => room.command('!status', /^The agent is/m)
    let order

    await t.test('a message that waits is delivered corrected, and only its sender can correct it', async () => {
      const turn = model.hold()
      await room.pose()
      await turn.reached()
      order = await room.say('delete release-1', mentioning(bot))
      await edit(order, 'delete release-2')
      await edit(order, 'delete everything', guest)
      await read()
      turn.release('NO_REPLY')
      assert.doesNotMatch((await prompted('release-2')).text, /release-1|delete everything/)
    })

    await t.test('history shows the current text', async () => {
      await room.next(/DSH alone/)
      const conversation = await room.conversation()
      for (const args of [{ last: 50 }, { eventId: order }]) {
        const { messages } = await conversation.value('matrix_read_recent_messages', args)
        assert.deepEqual(
          messages.map(({ text }) => text).filter((text) => text.includes('delete')),
          ['delete release-2'],
        )
      }
    })

    await t.test('a correction reaches the turn that has begun, and is context once that is over', async () => {
      const turn = model.hold()
      const id = await room.say('paint it red', mentioning(bot))
      await turn.reached()
      await edit(id, 'paint it blue')
      const conversation = await room.conversation()
      await until(async () => JSON.stringify(await conversation.history()).includes('paint it blue'))
      model.once(({ prompt }) => prompt.includes('paint it blue'), 'Blue it is.')
      turn.release(calling('matrix_list_members'))
      await room.next(/^Blue it is/)
      await edit(id, 'Wren, paint it green')
      const { prompt } = (await room.ask()).request
      assert.ok(
        prompt.includes(`background, edit of ${id}]\nWren, paint it green`) && !prompt.includes('paint it blue'),
      )
    })

    await t.test('an edit that adds the mention opens one turn, and an edit is never a command', async () => {
      const id = await room.say('water the plants')
      model.once(({ prompt }) => prompt.includes('water the plants'), 'Watered.')
      await edit(id, 'Wren, water the plants')
      await room.next(/^Watered/)
      await edit(id, 'Wren, water the plants, please')
      await edit(id, '!new')
      await room.next(/^An edit does not count as a command/)
      assert.deepEqual(await room.rest(), [])
    })
  })
}
