// Only some DSH releases tell the model the time, and those have it ask for the zone unless a browser gave one.
import assert from 'node:assert/strict'
import { test } from 'node:test'
import { owned } from '../../harness/rooms.mjs'
import { slowCommand } from '../../harness/shell.mjs'

const timeZone = 'Asia/Kolkata'
const today = () => new Date().toLocaleDateString('sv', { timeZone })

test('a request, and a turn that work opens, are told the time and the zone', async (t) => {
  const { room, model, workspace } = await owned(t, { settings: { timeZone, permissions: 'danger-full-access' } })
  const [job, firstDay] = [slowCommand(workspace, { background: true }), today()]
  await room.request([job.reply, 'It runs.'])
  await room.next(/^It runs/)
  // The job then reports in a conversation that is no longer the room's.
  await room.command('!new', /^Started a fresh/)
  model.once(({ prompt }) => prompt.includes('background job'), 'It has ended.')
  job.finish()
  await room.next(/^It has ended/)

  const told = new RegExp(`now \\w+day (${firstDay}|${today()}) \\d\\d:\\d\\d \\+05:30, .* ${timeZone}\\]`, 'g')
  assert.deepEqual(
    model.requests.map(({ prompt }) => prompt.match(told)?.length),
    [1, undefined, 1],
  )
  assert.doesNotMatch(model.requests.at(-1).text, /Browser time zone|Ask the user to clarify/)
})
