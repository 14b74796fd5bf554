// Each request has one outcome, whatever became of DSH's home, its clock or the events that the request names.
import assert from 'node:assert/strict'
import { cpSync, rmSync } from 'node:fs'
import { test } from 'node:test'
import { whileDown } from '../../harness/journal.mjs'
import { editing, inThread, unique } from '../../harness/matrix.mjs'
import { scratch } from '../../harness/process.mjs'
import { isUpload } from '../../harness/proxy.mjs'
import { calling, owned, Room } from '../../harness/rooms.mjs'
import { until } from '../../harness/until.mjs'

test('a home that is restored from a backup runs no answered request again', async (t) => {
  const bridge = await owned(t, { dsh: {}, encrypted: true })
  const { dsh, model, room: direct, person, bot } = bridge
  const plain = new Room(bridge, await person.createRoom([], { preset: 'private_chat', invite: [bot.userId] }))
  await plain.status({ state: 'bound' })
  await bridge.change({ rooms: { [plain.id]: { reply: 'tools' } } })
  await direct.ask()

  // The copy has a running turn, and a message behind it.
  const turn = model.hold()
  await direct.pose()
  await turn.reached()
  const waiting = await direct.pose()
  await until(async () => (await direct.status()).counters.waiting === 1)
  const backup = scratch('backup')
  dsh.pause()
  cpSync(dsh.home, backup, { recursive: true, verbatimSymlinks: true })
  dsh.resume()
  turn.release('Finished.')
  await direct.next(/^Finished\.$/)
  await direct.next(new RegExp(`^re ${waiting}$`))
  await direct.command('!status', /idle/)
  await direct.command('!new', /^Started/)
  await dsh.reload()
  await direct.ask()
  await plain.request([calling('matrix_send_message', { body: 'By a tool.' }), 'NO_REPLY'])
  await plain.next(/^By a tool/)

  await dsh.stop()
  rmSync(dsh.home, { recursive: true })
  cpSync(backup, dsh.home, { recursive: true, verbatimSymlinks: true })
  const unanswered = await direct.pose()
  model.requests.length = 0
  await dsh.start()
  await direct.next(new RegExp(`^re ${unanswered}$`))
  const { word } = await plain.ask()
  assert.deepEqual(
    model.requests.map(({ prompt }) => prompt.match(/(ask|task)-\w+/g).at(-1)),
    [unanswered, word],
  )
  assert.ok(!model.requests.some(({ text }) => text.includes(waiting) || text.includes('task-')))
  for (const room of [direct, plain]) await room.next(/restore from a backup/)
  assert.deepEqual(await direct.rest(), [])
})

test('requests', async (t) => {
  const bridge = await owned(t)
  const { room, dsh, proxy, model } = bridge
  t.afterEach(() => (proxy.hook = undefined))
  const failing = (eventId) => (exchange) =>
    exchange.path.endsWith(`/event/${eventId}`) && exchange.respond({ status: 500 })
  const first = await room.request(['First.'])
  await room.next(/^First/)

  await t.test('that were missed by 25 hours get one notice, and no turn', async () => {
    const old = []
    proxy.hook = async (exchange) => {
      if (!/\/(messages|sync)$/.test(exchange.path)) return
      const reply = await exchange.forward()
      const age = (_, value) =>
        value?.content?.body?.startsWith('old') ? { ...value, origin_server_ts: Date.now() - 25 * 3_600_000 } : value
      exchange.respond({ ...reply, body: JSON.parse(reply.body, age) })
    }
    const word = await whileDown(dsh, async () => {
      old.push(await room.say('old one'), await room.say('old two'))
      return room.pose()
    })
    const notice = await room.next(/^DSH was away for too long after the 2 requests/)
    assert.equal(notice.content['m.relates_to']['m.in_reply_to'].event_id, old[1])
    await room.next(new RegExp(`^re ${word}$`))
    assert.match(model.requests.at(-1).prompt, /background.*\nold two/)
    await dsh.reload()
    assert.deepEqual(await room.rest(), [])
  })

  await t.test('go on after an edit of an event that the server fails to give', async () => {
    await dsh.reload()
    proxy.hook = failing(first)
    await room.say('* better words', editing(first, 'better words'))
    await room.command('!status', /idle/)
    assert.match((await room.ask()).request.prompt, /background.*\nbetter words/)
  })

  await t.test('are answered in a thread whose root the server fails to give', async () => {
    await bridge.change({ rooms: { [room.id]: { threadConversations: true } } })
    proxy.hook = failing(first)
    await room.ask(inThread(first))
  })

  await t.test('get a long answer whole while uploads fail', async () => {
    proxy.hook = (exchange) => isUpload(exchange) && exchange.respond({ status: 500 })
    const last = unique('last')
    await room.request([`${`${'word '.repeat(2000)}\n\n`.repeat(14)}${last}`])
    await room.next(new RegExp(`${last}$`))
    await room.ask()
  })
})
