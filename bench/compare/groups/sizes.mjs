// The same work among more rooms, more devices and more missed events, on a homeserver in memory.
import assert from 'node:assert/strict'
import { setTimeout as sleep } from 'node:timers/promises'
import { roomIdOf, startHomeserver, USER } from '../../scale/homeserver.mjs'
import { measure } from '../../scale/run.mjs'
import { stamped } from '../stamp.mjs'
import { alternate, trial } from '../trial.mjs'

const COUNT = 300
const PAUSE = 10
const SETTLE = 1000
/** More than the hundred messages after which a room's key is replaced. */
const SENDS = 110

const account = ({ url }) => ({ url, userId: USER, token: 'token', client: 'parley' })

/** `count` mentions, each in the room that `pick` gives. The first room misses its events just before them. */
async function converse({ rooms, missed, count = COUNT, pause = PAUSE, pick = (index) => (index * 7) % rooms }) {
  const server = await startHomeserver({ rooms, missed })
  const roomIds = Array.from({ length: rooms }, (_, index) => roomIdOf(index))
  return trial('live', { ...account(server), roomIds, count }, async () => {
    for (const room of roomIds.keys()) server.say(room, 'Hello.')
    await sleep(SETTLE + 5 * rooms)
    server.miss()
    for (let index = 0; index < count; index++) {
      await sleep(pause)
      server.say(pick(index), stamped(index))
    }
  }).finally(server.close)
}

export const rooms = ({ repeats }) =>
  alternate(repeats, {
    one: () => converse({ rooms: 1 }),
    hundred: () => converse({ rooms: 100 }),
    thousand: () => converse({ rooms: 1000 }),
  })

/** Few and close together, so that they all fall within the other room's catching up. */
const beside = (missed) => () => converse({ rooms: 2, missed, count: 100, pause: 5, pick: () => 1 })
export const neighbour = ({ repeats }) => alternate(repeats, { busy: beside(10_000), quiet: beside(0) })

async function send(members) {
  const server = await startHomeserver({ members: members + 1, encrypted: true })
  const figures = await trial('sender', { ...account(server), roomId: roomIdOf(0), count: SENDS }).finally(server.close)
  assert.equal(
    new Set(server.sent.map(({ session_id }) => session_id)).size,
    2,
    'the key was not replaced exactly once',
  )
  return figures
}

export const devices = ({ repeats }) => alternate(repeats, { many: () => send(3000), few: () => send(300) })

export const backlog = ({ repeats }) =>
  alternate(repeats, { long: () => measure('Missed events', 10_000), short: () => measure('Missed events', 1000) })
