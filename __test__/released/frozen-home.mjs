// The state that commit cc0a654 wrote, and a homeserver that answers as its Synapse did then.
import { cpSync, readFileSync } from 'node:fs'
import { createServer } from 'node:http'
import { join } from 'node:path'
import { DatabaseSync } from 'node:sqlite'
import { text } from 'node:stream/consumers'
import { setTimeout as sleep } from 'node:timers/promises'
import { listen } from '../../harness/loopback.mjs'
import { scratch } from '../../harness/process.mjs'

const FIXTURE = join(import.meta.dirname, '../fixtures/v1/home')
export const frozen = JSON.parse(readFileSync(join(FIXTURE, 'homeserver.json')))

/** A copy whose times are moved to now, since what waits for long expires. Gives it with its `meta` table. */
export function frozenHome() {
  const home = scratch('home')
  cpSync(join(FIXTURE, 'dsh-matrix'), join(home, 'dsh-matrix'), { recursive: true })
  using journal = new DatabaseSync(join(home, 'dsh-matrix/journal.sqlite'))
  const passed = Date.now() - frozen.frozenAt
  journal.exec(`
    UPDATE undecrypted SET time = time + ${passed},
      event = json_set(event, '$.origin_server_ts', (event ->> '$.origin_server_ts') + ${passed});
    UPDATE buffer SET record = json_set(record, '$.time', (record ->> '$.time') + ${passed});
    UPDATE outbox SET send = json_set(send, '$.created', (send ->> '$.created') + ${passed})`)
  const rows = journal.prepare('SELECT * FROM meta').all()
  return { home, meta: Object.fromEntries(rows.map(({ key, value }) => [key, JSON.parse(value)])) }
}

/** `requests` lists what it was asked. `tell` puts more into the next sync. */
export async function frozenHomeserver(t) {
  const [requests, news] = [[], []]
  const join = Object.fromEntries(Object.entries(frozen.state).map(([id, events]) => [id, { state: { events } }]))
  const counts = { device_one_time_keys_count: { signed_curve25519: 50 } }
  const answers = {
    versions: () => ({ versions: [] }),
    whoami: () => ({ user_id: frozen.userId, device_id: frozen.device.id }),
    query: () => frozen.keys,
    claim: () => ({ one_time_keys: {} }),
    upload: () => ({ one_time_key_counts: { signed_curve25519: 50 } }),
    messages: () => ({ chunk: [] }),
    async sync(since) {
      if (!since) return { ...counts, next_batch: `${news.length}`, rooms: { join } }
      await sleep(50)
      return { ...counts, next_batch: `${Math.min(Number(since) + 1, news.length)}`, ...news[since] }
    },
  }
  const { port, close } = await listen(
    createServer(async (request, response) => {
      const { pathname, searchParams: query } = new URL(request.url, 'http://127.0.0.1')
      const path = decodeURIComponent(pathname)
      requests.push({ path, query, token: request.headers.authorization, body: await text(request) })
      const answer = /\/send(ToDevice)?\//.test(path) ? () => ({ event_id: '$sent' }) : answers[path.split('/').at(-1)]
      if (!answer) return response.writeHead(404).end('{"errcode":"M_NOT_FOUND"}')
      response.end(JSON.stringify(await answer(query.get('since'))))
    }),
  )
  t.after(close)
  return { url: `http://127.0.0.1:${port}`, requests, tell: (more) => news.push(more) }
}
