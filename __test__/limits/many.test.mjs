// The limits on rooms and chats, against a homeserver that only lists them and a host that stands in for DSH.
import assert from 'node:assert/strict'
import { createServer } from 'node:http'
import { json } from 'node:stream/consumers'
import { test } from 'node:test'
import { setTimeout as sleep } from 'node:timers/promises'
import { hostCalls } from '../../bench/stand-in.mjs'
import { inJournal } from '../../harness/journal.mjs'
import { listen } from '../../harness/loopback.mjs'
import { scratch } from '../../harness/process.mjs'
import { until } from '../../harness/until.mjs'
import { addon } from '../released/addon.mjs'

const [BOT, OWNER] = ['@wren:hs.test', '@ada:hs.test']
const member = (state_key) => ({
  type: 'm.room.member',
  event_id: `$${state_key}`,
  sender: state_key,
  state_key,
  content: { membership: 'join' },
})

test('past 1,000 rooms or 10,000 chats the next is refused by name, and an idle chat asks nothing of DSH', async (t) => {
  const ids = Array.from({ length: 1001 }, (_, at) => `!room${String(at).padStart(4, '0')}`)
  const [news, sent, filters] = [[], [], new Set()]
  const account_data = { events: [] }
  const answers = {
    versions: () => ({ versions: [] }),
    whoami: () => ({ user_id: BOT }),
    query: () => ({ device_keys: {} }),
    messages: () => ({ chunk: [] }),
    'dsh-parley.owners_rooms': (_, content) => (
      account_data.events.push({ type: 'dsh-parley.owners_rooms', content }),
      news.push({ account_data }),
      {}
    ),
    async sync(query) {
      const since = query.get('since')
      filters.add(query.get('filter').length)
      const state = { events: [BOT, OWNER].map(member) }
      if (!since)
        return {
          next_batch: `${news.length}`,
          account_data,
          rooms: { join: Object.fromEntries(ids.map((id) => [id, { state }])) },
        }
      await sleep(50)
      return { next_batch: `${Math.min(Number(since) + 1, news.length)}`, ...news[since] }
    },
  }
  const { port, close } = await listen(
    createServer(async (request, response) => {
      const { pathname, searchParams } = new URL(request.url, 'http://127.0.0.1')
      const body = await json(request).catch(() => undefined)
      const answer = pathname.includes('/send/')
        ? () => (sent.push(body), { event_id: '$sent' })
        : answers[pathname.split('/').at(-1)]
      response.end(JSON.stringify((await answer?.(searchParams, body)) ?? {}))
    }),
  )
  t.after(close)

  const home = scratch('home')
  const asked = []
  const refuse = (name) => async () => assert.fail(String(asked.push(name)))
  const calls = (...names) => Object.fromEntries(names.map((name) => [name, refuse(name)]))
  const start = () =>
    new addon.MatrixBridge(
      {
        dshHome: home,
        settings: {
          homeserverUrl: `http://127.0.0.1:${port}`,
          userId: BOT,
          owners: [OWNER],
          workspaceId: 'w',
          rooms: { '*': { threadConversations: true } },
        },
        host: {
          ...hostCalls(refuse),
          readCredential: async (name) => (name.endsWith('TOKEN') ? 'token' : null),
        },
        sessions: calls('offer', 'locate', 'withdraw', 'inspect', 'summarize'),
        log: console.error,
      },
      new addon.Conversations(home, 'run'),
    )
  const settled = (bridge) =>
    until(
      async () => {
        const { rooms } = await bridge.readiness()
        return rooms.length === 1001 && rooms.every(({ state }) => state !== 'connecting') && rooms
      },
      'every room',
      120_000,
    )

  const first = start()
  const refused = (await settled(first)).filter(({ state }) => state !== 'bound')
  assert.deepEqual(
    refused.map(({ roomId, detail }) => [roomId, detail]),
    [[ids[1000], 'too-many-rooms']],
  )
  assert.ok(Math.max(...filters) < 600)
  await first.stop()

  inJournal(
    { home },
    `WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 9000)
    INSERT INTO chat (room, thread, session_id) SELECT 1, '$thread' || i, 'session-' || i FROM n`,
  )
  inJournal({ home }, `INSERT INTO conversation SELECT session_id, id, 'w', 0, '{}' FROM chat WHERE thread LIKE '$t%'`)
  const bridge = start()
  t.after(() => bridge.stop())
  assert.equal((await settled(bridge)).find(({ roomId }) => roomId === ids[0]).threads, 9000)
  const content = { msgtype: 'm.text', body: 'one more', 'm.relates_to': { rel_type: 'm.thread', event_id: '$new' } }
  news.push({
    rooms: {
      join: {
        [ids[0]]: { timeline: { events: [{ type: 'm.room.message', event_id: '$more', sender: OWNER, content }] } },
      },
    },
  })
  assert.match((await until(() => sent[0])).body, /10,000 chats, which is its limit/)
  assert.partialDeepStrictEqual(
    (await bridge.readiness()).rooms.find(({ roomId }) => roomId === ids[0]),
    { detail: 'too-many-chats', counters: { setAside: 1 } },
  )
  assert.deepEqual(asked, [])
})
