// A homeserver with one room. Its messages appear after the first sync, so a second start has missed them all.
import { createServer } from 'node:http'
import { setTimeout as sleep } from 'node:timers/promises'
import { listen } from '../../harness/loopback.mjs'

export const USER = '@wren:hs.test'
export const ROOM = '!room:hs.test'

const event = (id, type, sender, content) => ({ event_id: id, type, sender, content, origin_server_ts: Date.now() })

export async function startHomeserver({ members = 2, missed = 0 } = {}) {
  const users = Array.from({ length: members }, (_, index) => (index ? `@user${index}:hs.test` : USER))
  const state = users.map((user, index) => ({
    ...event(`$member${index}`, 'm.room.member', user, { membership: 'join', displayname: `Member ${index}` }),
    state_key: user,
  }))
  const messages = Array.from({ length: missed }, (_, index) =>
    event(`$message${index}`, 'm.room.message', users[1 + (index % (members - 1))], {
      msgtype: 'm.text',
      body: `Message ${index}, which is about as long as a line of chat tends to be.`,
      'm.mentions': { user_ids: [USER] },
    }),
  )
  let starts = 0
  const answers = {
    versions: () => ({ versions: [] }),
    whoami: () => ({ user_id: USER, device_id: 'DEVICE' }),
    sync: ({ since, timeout }) => {
      if (since) return sleep(Number(timeout), { next_batch: since }, { ref: false })
      return { next_batch: String(starts++ ? missed : 0), rooms: { join: { [ROOM]: { state: { events: state } } } } }
    },
    messages: ({ from, limit }) => {
      const chunk = messages.slice(Number(from), Number(from) + Number(limit))
      return { chunk, end: chunk.length ? String(Number(from) + chunk.length) : undefined }
    },
  }
  const { port, close } = await listen(
    createServer(async (request, response) => {
      const { pathname, searchParams } = new URL(request.url, 'http://127.0.0.1')
      const answer = answers[pathname.split('/').at(-1)]
      if (!answer) return response.writeHead(404).end('{"errcode":"M_UNRECOGNIZED"}')
      response.end(JSON.stringify(await answer(Object.fromEntries(searchParams))))
    }),
  )
  return { url: `http://127.0.0.1:${port}`, close }
}
