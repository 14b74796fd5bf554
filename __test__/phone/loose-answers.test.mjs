// Answers as people really give them: bare, mistyped, in the other order, or from a Chinese keyboard.
import assert from 'node:assert/strict'
import { test } from 'node:test'
import { calling, reporting } from '../../harness/rooms.mjs'
import { team } from '../../harness/team.mjs'

test('plain: a bare answer counts straight after the post, and gets a hint once someone else has spoken', async (t) => {
  const { room, guest } = await team(t)
  const questions = [{ id: 'drink', question: 'Which?', options: [{ label: 'Tea' }, { label: 'Coffee' }] }]
  await room.request([calling('guarded'), calling('ask_user_question', { questions }), calling('guarded'), reporting])
  await room.prompt()
  await room.command('Yes', /^Approved by Ada/)
  await room.prompt(/^The agent asks/)
  await room.command('２。', /^Answered by Ada/)
  const post = await room.prompt()
  await room.say('Lunch?', {}, guest)
  await room.command('yes', /^That did not count.*React ✅/)
  await room.command('Wren, hurry up', /^Your message waits until this has its answer/)
  await post.answer('no')
  await room.next(/^result: Error/)
})

test('encrypted: a bare yes and a mistyped code get a hint, and either order counts', async (t) => {
  const { direct } = await team(t, { encrypted: true })
  await direct.request([calling('guarded'), calling('guarded'), calling('guarded'), reporting])
  const { code } = await direct.prompt()
  assert.equal(code.length, 4)
  for (const words of ['yes', `${code.slice(1)} yes`, 'Z9Z9 yes'])
    await direct.command(words, new RegExp(`did not count.*"${code} yes"`))
  await direct.command(`Wren: yes ${code.toLowerCase()}`, /^Approved by Ada/)
  const second = (await direct.prompt()).code
  await direct.command(`${second} yes, but not on main`, /^That is neither yes nor no/)
  await direct.command('！ Status。', /^Needs you: guarded \(\w{4}\)\n/)
  await direct.command(`${second}同意。`, /^Approved by Ada/)
  await direct.command(`no ${(await direct.prompt()).code} not now`, /^Rejected by Ada/)
  await direct.next(/^result: Error/)
})
