// A later turn that opens as DSH starts, before the bridge has. The model here does whatever it is asked.
import assert from 'node:assert/strict'
import { existsSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { test } from 'node:test'
import { since } from '../../harness/hosts.mjs'
import { unique } from '../../harness/matrix.mjs'
import { calling } from '../../harness/rooms.mjs'
import { team } from '../../harness/team.mjs'
import { until } from '../../harness/until.mjs'

const DUE_SECONDS = 8

test('a guest’s reminder that falls due while DSH is stopped has a guest’s rights', async (t) => {
  const { bridge, room, guest, direct } = await team(t, { dsh: {} })
  const { dsh, model, proxy, workspace } = bridge
  await dsh.patch({ plugins: [...dsh.plugins, 'reminder'] })

  /** Starts DSH with a reminder that is due, whose turn writes a file. */
  async function startWithReminder(whileStopped) {
    const text = unique('reminder')
    const call = since('0.2.1')
      ? calling('schedule_create', { title: 'Later', prompt: text, after_seconds: DUE_SECONDS })
      : calling('counted')
    await room.request([call, 'Noted.'], {}, guest)
    await (await room.prompt()).answer('yes')
    const due = Date.now() + (DUE_SECONDS + 1) * 1000
    await room.next(/^Noted/)
    const conversation = await room.conversation()
    await dsh.stop()
    if (since('0.2.1')) await until(() => Date.now() > due)
    else writeFileSync(join(dsh.home, 'reminder.json'), JSON.stringify({ sessionId: conversation.sessionId, text }))
    const file = join(workspace.path, `${text}.txt`)
    model.once(({ prompt }) => prompt.includes(text), calling('write', { file_path: file, content: 'x' }))
    await whileStopped()
    await dsh.start()
    const isSettled = async () => {
      const events = await conversation.history()
      const start = events.findLastIndex(({ type, data }) => type === 'tool/call' && data.arguments.includes(file))
      return start >= 0 && events.slice(start).find(({ type }) => ['approval/asked', 'tool/result'].includes(type))
    }
    assert.equal((await until(isSettled)).type, 'approval/asked')
    assert.ok(!existsSync(file))
    return { file, conversation }
  }

  await t.test('with a slow homeserver it waits for an approval, which the owner can give', async () => {
    const slow = Promise.withResolvers()
    const { file, conversation } = await startWithReminder(() => (proxy.hook = () => slow.promise)).finally(
      slow.resolve,
    )
    // A schedule is traced to its request. Another plugin's reminder is not, so the room is not shown its turn.
    const asked = since('0.2.1') ? room : direct
    await (await asked.prompt(/^Approve write.*the guest/s)).answer('yes')
    await until(() => existsSync(file))
    await conversation.idle()
  })

  await t.test('and also with no homeserver, and with the Matrix row off', async () => {
    await startWithReminder(async () => {
      await proxy.close()
      dsh.rows['dsh-matrix'] = { ...dsh.rows['dsh-matrix'], disabled: true }
    })
    await proxy.reopen()
  })
})
