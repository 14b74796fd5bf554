// Real DSH with an owner's rooms: a start beside ten long conversations, a turn in one of them, and an answer's way out.
import assert from 'node:assert/strict'
import { setTimeout as sleep } from 'node:timers/promises'
import { Bridge } from '../../../harness/bridge.mjs'
import { Conversation } from '../../../harness/conversation.mjs'
import { Dsh } from '../../../harness/dsh.mjs'
import { unique } from '../../../harness/matrix.mjs'
import { startModel } from '../../../harness/model.mjs'
import { Room } from '../../../harness/rooms.mjs'
import { median } from '../statistics.mjs'
import { get } from '../subjects/clients.mjs'
import { alternate } from '../trial.mjs'
import { bootOf, reports } from './dsh.mjs'

const CONVERSATIONS = 10
const EVENTS = 100_000
const PIECES_PER_TURN = 10_000
const TURNS = 10
const COSTED_TURNS = 30
/** Long enough for the typing notice to be out of the way, and for all that follows a turn. */
const PAUSE = 300

const now = () => Number(process.hrtime.bigint()) / 1e6

async function turn(host, prompt) {
  const before = reports(host, 'ended').length
  await prompt()
  return host.child.until(() => reports(host, 'ended')[before], 'the turn ended')
}

/** The first release logs each piece of a streamed answer as an event. The other nine conversations are forks. */
async function grow({ dsh: host, model, conversation }) {
  model.handler = () => ({ text: Array(PIECES_PER_TURN).fill('a') })
  for (let turns = 0; (await turn(host, () => conversation.prompt('Go on.'))).seq < EVENTS; turns++) {
    assert.ok(turns < EVENTS / PIECES_PER_TURN, 'this DSH release does not log the pieces of an answer')
  }
  model.handler = undefined
  for (let count = 1; count < CONVERSATIONS; count++) {
    const { sessionId } = await host.rpc('session.fork', { sessionId: conversation.sessionId })
    const fork = Object.assign(new Conversation(), { dsh: host, sessionId })
    assert.ok((await turn(host, () => fork.prompt('Go on.'))).seq > EVENTS)
  }
}

async function starts(host, repeats) {
  const boot = (disabled) => () => bootOf(host, disabled)
  const { parley, without } = await alternate(repeats, { parley: boot(false), without: boot(true) })
  await boot(false)()
  const usual = median(without.map(({ memory }) => memory))
  return { parley: parley.map((figures) => ({ ...figures, added: figures.memory - usual })), without }
}

async function turnCosts({ dsh: host, room }, repeats) {
  await room.command('!sessions', /^1\./)
  await room.command('!resume 1', /^Continuing/)
  const conversation = await room.conversation()
  const cost = (prompt) => async () => {
    const before = await host.rpc('cpu', {}, '/test-stopwatch')
    assert.ok((await turn(host, prompt)).seq > EVENTS)
    await sleep(PAUSE)
    return (await host.rpc('cpu', {}, '/test-stopwatch')) - before
  }
  const subjects = { room: cost(() => room.say('Go on.')), browser: cost(() => conversation.prompt('Go on.')) }
  const runs = { room: [], browser: [] }
  // DSH's own cost drifts by more than we add to it, so the two alternate turn by turn.
  while (runs.room.length < repeats) {
    const costs = await alternate(COSTED_TURNS, subjects)
    for (const name of Object.keys(runs)) runs[name].push({ cpu: median(costs[name]) })
  }
  return runs
}

/** Each is timed until the person's own sync brings it. */
async function answerTimes(bridge, repeats) {
  const { dsh: host, person, bot, model } = bridge
  const room = await Room.served(bridge)
  const filter = JSON.stringify({
    presence: { not_types: ['*'] },
    room: { rooms: [room.id], ephemeral: { not_types: ['*'] } },
  })
  let { next_batch: since } = await get(person, '/sync', { filter })
  const arrival = async (text) => {
    for (;;) {
      const answer = await get(person, '/sync', { filter, since, timeout: 10_000 })
      since = answer.next_batch
      if (JSON.stringify(answer).includes(text)) return now()
    }
  }
  const time = (send) => async () => {
    const times = []
    while (times.length < TURNS) {
      const text = unique('answer')
      const [arrived, sent] = await Promise.all([arrival(text), send(text)])
      times.push(arrived - sent)
    }
    return { delay: median(times) }
  }
  return alternate(repeats, {
    answer: time(async (text) => {
      model.handler = () => sleep(PAUSE, text)
      return (await turn(host, () => room.say('Go on.'))).at
    }),
    bare: time(async (text) => {
      await sleep(PAUSE)
      const sent = now()
      await bot.say(room.id, text)
      return sent
    }),
  })
}

export async function history({ synapse, repeats }) {
  const model = await startModel()
  const host = await Dsh.create({ model, plugins: ['stopwatch'], env: { STOPWATCH_MS: '3000' } })
  const bridge = await Bridge.prepare({ dsh: await host.start(), synapse: await synapse() })
  await bridge.connect({ roomId: '', owners: [bridge.person.userId] })
  bridge.room = new Room(bridge, bridge.roomId)
  const times = await answerTimes(bridge, repeats)
  await grow(bridge)
  const runs = { ...times, ...(await starts(host, repeats)), ...(await turnCosts(bridge, repeats)) }
  await host.stop()
  await model.close()
  return runs
}
