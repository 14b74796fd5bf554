// The home that commit c421d07 wrote, and a Synapse with what its own held then.
import { chmodSync, cpSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs'
import { basename, join } from 'node:path'
import { DatabaseSync } from 'node:sqlite'
import { zstdCompressSync } from 'node:zlib'
import { newHome } from '../../harness/dsh-home.mjs'
import { scratch } from '../../harness/process.mjs'
import { startSynapse } from '../../harness/synapse.mjs'

const FIXTURE = join(import.meta.dirname, '../fixtures/v2-home')
const read = (path) => readFileSync(join(FIXTURE, path), 'utf8')
export const facts = JSON.parse(read('facts.json'))

export async function thawSynapse(t) {
  const file = join(scratch('database'), 'homeserver.db')
  // Its first start makes the tables.
  const synapse = await startSynapse({ database: { name: 'sqlite3', args: { database: file } } })
  t.after(() => synapse.stop())
  await synapse.stop()
  {
    using database = new DatabaseSync(file, { enableForeignKeyConstraints: false })
    database.exec('BEGIN')
    for (const { table, columns, rows } of read('synapse.jsonl').trim().split('\n').map(JSON.parse)) {
      database.exec(`DELETE FROM ${table}`)
      const insert = database.prepare(`INSERT INTO ${table} (${columns}) VALUES (${columns.map(() => '?')})`)
      for (const row of rows) insert.run(...row.map((value) => (Number.isInteger(value) ? BigInt(value) : value)))
    }
    database.exec('COMMIT')
  }
  await synapse.start()
  return synapse
}

/** A copy whose times are moved to now, since what waits for long expires. */
export async function thawHome(url) {
  const [home, workspace] = [await newHome(), scratch('workspace')]
  const filled = (path) => read(path).replaceAll('$WORKSPACE', workspace).replaceAll('$HOMESERVER', url)
  cpSync(join(FIXTURE, 'home'), home, { recursive: true })
  for (const path of ['settings.yaml', 'storages/workspace.json'])
    writeFileSync(join(home, path), filled(`home/${path}`))
  chmodSync(join(home, '.credentials.yaml'), 0o600)

  for (const name of readdirSync(join(FIXTURE, 'sessions'))) {
    const folder = join(home, 'sessions', `-${workspace.replaceAll('/', '-')}--`, basename(name, '.jsonl'))
    // DSH wants the first line in a frame of its own.
    const frames = filled(`sessions/${name}`).match(/^.*\n|[^]+/g)
    mkdirSync(folder, { recursive: true })
    writeFileSync(join(folder, 'session.jsonl.zstd'), Buffer.concat(frames.map((frame) => zstdCompressSync(frame))))
  }

  using journal = new DatabaseSync(join(home, 'dsh-matrix/journal.sqlite'))
  const passed = Date.now() - facts.frozenAt
  journal.exec(`
    UPDATE account SET login = json_set(login, '$.homeserver', '${url}/');
    UPDATE inbox SET record = json_set(record, '$.time', (record ->> '$.time') + ${passed});
    UPDATE outbox SET send = json_set(send, '$.created', (send ->> '$.created') + ${passed})`)
  return home
}
