// A homeserver in memory, for sizes at which Synapse would be what is measured. A position is a count of events.
import { createServer } from 'node:http'
import { json } from 'node:stream/consumers'
import { setTimeout as sleep } from 'node:timers/promises'
import { listen } from '../../harness/loopback.mjs'
import { keyEndpoints } from './devices.mjs'

export const USER = '@wren:hs.test'
export const roomIdOf = (index) => `!room${index}:hs.test`
export const ROOM = roomIdOf(0)
const TIMELINE_LIMIT = 50

const event = (id, type, sender, content) => ({ event_id: id, type, sender, content, origin_server_ts: Date.now() })

/** The `missed` messages appear in the first room when `miss` is called, or else at a second start. */
export async function startHomeserver({ rooms = 1, members = 2, missed = 0, encrypted = false } = {}) {
  const users = Array.from({ length: members }, (_, index) => (index ? `@user${index}:hs.test` : USER))
  const state = users.map((user, index) => ({
    ...event(`$member${index}`, 'm.room.member', user, { membership: 'join', displayname: `Member ${index}` }),
    state_key: user,
  }))
  if (encrypted)
    state.push({
      ...event('$encryption', 'm.room.encryption', USER, { algorithm: 'm.megolm.v1.aes-sha2' }),
      state_key: '',
    })
  const stream = []
  const sent = []
  let news = Promise.withResolvers()
  let starts = 0

  function say(room, body, extra) {
    const content = { msgtype: 'm.text', body, 'm.mentions': { user_ids: [USER] }, ...extra }
    const sender = users[1 + (stream.length % (members - 1))]
    stream.push({ ...event(`$message${stream.length}`, 'm.room.message', sender, content), room_id: roomIdOf(room) })
    news.resolve()
    news = Promise.withResolvers()
  }

  function miss() {
    for (; missed > 0; missed--) say(0, `Missed ${missed}, which is about as long as a line of chat tends to be.`)
  }

  const timeline = (events, limit) => ({ events: events.slice(-limit), limited: events.length > limit })
  const byRoom = (from) => Object.groupBy(stream.slice(from), ({ room_id }) => room_id)

  const answers = {
    ...keyEndpoints(),
    versions: () => ({ versions: [] }),
    whoami: () => ({ user_id: USER, device_id: 'DEVICE' }),
    async sync({ since, timeout }) {
      if (!since && starts++) miss()
      if (since && Number(since) === stream.length)
        await Promise.race([news.promise, sleep(Number(timeout), null, { ref: false })])
      const events = byRoom(Number(since ?? 0))
      const ids = since ? Object.keys(events) : Array.from({ length: rooms }, (_, index) => roomIdOf(index))
      const update = (id) => ({
        state: { events: since ? [] : state },
        timeline: timeline(events[id] ?? [], since ? TIMELINE_LIMIT : 1),
      })
      const join = Object.fromEntries(ids.map((id) => [id, update(id)]))
      return {
        next_batch: String(stream.length),
        rooms: { join },
        device_one_time_keys_count: { signed_curve25519: 50 },
      }
    },
    messages({ from = 0, to, dir, limit }, _, path) {
      const [chunk, forward] = [[], dir === 'f']
      const end = Number(to ?? (forward ? stream.length : 0))
      let at = Number(from)
      while (at !== end && chunk.length < Number(limit)) {
        const next = stream[forward ? at++ : --at]
        if (path.includes(next.room_id)) chunk.push(next)
      }
      return { chunk, end: chunk.length ? String(at) : undefined }
    },
    send: (_, content) => ({ event_id: `$sent${sent.push(content)}` }),
  }

  const { port, close } = await listen(
    createServer(async (request, response) => {
      const { pathname, searchParams } = new URL(request.url, 'http://127.0.0.1')
      const path = pathname.split('/').map(decodeURIComponent)
      const answer = answers[path.findLast((part) => Object.hasOwn(answers, part))]
      if (!answer) return response.writeHead(404).end('{"errcode":"M_NOT_FOUND"}')
      const body = request.method === 'GET' ? undefined : await json(request)
      response.end(JSON.stringify(await answer(Object.fromEntries(searchParams), body, path)))
    }),
  )
  return { url: `http://127.0.0.1:${port}`, close, say, miss, sent }
}
