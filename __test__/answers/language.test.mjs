// The plugin speaks the room's language, which is DSH's unless a setting says otherwise.
import assert from 'node:assert/strict'
import { test } from 'node:test'
import { calling, owned } from '../../harness/rooms.mjs'
import { until } from '../../harness/until.mjs'

test('Chinese', async (t) => {
  const bridge = await owned(t, { dsh: { plugins: ['guarded'] }, encrypted: true })
  const { room, dsh, model } = bridge
  const speaks = (pattern) => until(async () => pattern.test(await room.command('!status', /Agent 空闲|is idle/)))

  await t.test('follows DSH, also from its start', async () => {
    await dsh.rpc('settings.update', { ns: 'locale', patch: { preference: 'zh' } })
    await speaks(/\nAgent 空闲中。/)
    await bridge.restart()
    await room.say('！help')
    assert.match((await room.next(/^!help：/)).content.formatted_body, /<li><code>!new<\/code>：开始新会话<\/li>/)
  })

  await t.test('an approval can be given in the words that it offers, and the model reads English', async () => {
    await room.request([calling('guarded'), { status: 402, message: 'Insufficient Balance' }])
    const [, answer] = (await room.next(/^批准工具 guarded/)).content.body.match(/请发送“(.*?)”/)
    await room.command(answer, /已批准：guarded$/)
    await room.next(/^模型账户余额不足/)
    assert.doesNotMatch(model.requests.at(-1).text, /审批|房间/)
  })

  await t.test('a room can have another', async () => {
    await bridge.change({ rooms: { [room.id]: { language: 'en' } } })
    await speaks(/\nThe agent is idle\./)
  })
})
