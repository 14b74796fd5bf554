// However DSH ends, the room gets exactly one outcome for each request.
import assert from 'node:assert/strict'
import { test } from 'node:test'
import { whileDown } from '../../harness/journal.mjs'
import { isSend } from '../../harness/proxy.mjs'
import { owned } from '../../harness/rooms.mjs'
import { until } from '../../harness/until.mjs'

test('one outcome across a restart', async (t) => {
  const bridge = await owned(t, { dsh: {}, encrypted: true })
  const { room, model, dsh, proxy } = bridge
  await room.ask()

  async function holdTurn() {
    const turn = model.hold()
    await room.pose()
    await turn.reached()
    await until(async () => (await room.status()).counters.waiting === 0)
    return turn
  }

  for (const signal of ['SIGKILL', 'SIGTERM']) {
    await t.test(`${signal}: the running turn gets a notice, and the message that waited gets its answer`, async () => {
      await holdTurn()
      const word = await room.pose()
      await until(async () => (await room.status()).counters.waiting === 1)
      await bridge.restart(signal)
      await room.next(/^DSH was restarted before the agent had finished/)
      await room.next(new RegExp(`^re ${word}$`))
      assert.deepEqual(await room.rest(), [])
    })
  }

  await t.test('a turn that ended unseen is answered from DSH’s log', async () => {
    const [turn, conversation] = [await holdTurn(), await room.conversation()]
    await whileDown(dsh, async () => {
      turn.release('From the log.')
      await conversation.idle()
    })
    await room.next(/^From the log\.$/)
    assert.deepEqual(await room.rest(), [])
  })

  await t.test('a turn that outlasts a reload is answered when it ends', async () => {
    const turn = await holdTurn()
    await dsh.reload()
    await room.status({ state: 'bound' })
    turn.release('After the reload.')
    await room.next(/^After the reload\.$/)
    assert.deepEqual(await room.rest(), [])
  })

  await t.test('a kill after the server has stored the answer does not repeat it', async () => {
    let stored
    const turn = await holdTurn()
    proxy.hook = async (exchange) => {
      if (!isSend(exchange)) return
      stored = await exchange.forward()
      await until(() => !exchange.open)
    }
    turn.release('Stored once.')
    await until(() => stored)
    await dsh.stop('SIGKILL')
    proxy.hook = undefined
    await dsh.start()
    await room.next(/^Stored once\.$/)
    assert.deepEqual(await room.rest(), [])
  })
})
