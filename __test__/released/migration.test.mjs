// The journal's way from version 1 to the present one.
import assert from 'node:assert/strict'
import { existsSync, statSync } from 'node:fs'
import { join } from 'node:path'
import { DatabaseSync } from 'node:sqlite'
import { test } from 'node:test'
import { startBridge } from '../../bench/stand-in.mjs'
import { Child } from '../../harness/process.mjs'
import { until } from '../../harness/until.mjs'
import { addon, installed } from './addon.mjs'
import { frozen, frozenHome, frozenHomeserver } from './frozen-home.mjs'

const doctor = async (home) => {
  const { findings } = JSON.parse((await addon.runCli(['doctor', '--json'], home, console.error)).stdout)
  return findings.find(({ check }) => check === 'journal').text
}

test('a migration that is killed halfway leaves version 1, which then migrates whole; doctor reads both', async (t) => {
  const { home } = frozenHome()
  const path = (name) => join(home, 'dsh-matrix', name)
  {
    // So many rows that the one transaction spills into the write-ahead log long before it commits.
    using journal = new DatabaseSync(path('journal.sqlite'))
    journal.exec(`WITH RECURSIVE n(i) AS (SELECT 1000 UNION ALL SELECT i + 1 FROM n WHERE i < 100000)
      INSERT INTO seen SELECT -i, hex(randomblob(22)) FROM n`)
  }
  const counts = '2 waiting, 0 set aside, 1 awaiting keys, 0 undecryptable, 1 sends pending, 0 unknown'
  assert.equal(await doctor(home), `sound; ${counts}; version 1`)

  const { url } = await frozenHomeserver(t)
  const account = { home, url, userId: frozen.userId, roomId: frozen.roomId, password: 'never sent' }
  const program = `
    const { loadAddon } = await import(${JSON.stringify(join(installed, 'lib/addon.js'))})
    const { startBridge } = await import(${JSON.stringify(import.meta.resolve('../../bench/stand-in.mjs'))})
    globalThis.bridge = startBridge(loadAddon(), ${JSON.stringify(account)})
    setInterval(() => {}, 1000)`
  const child = new Child(process.execPath, ['--input-type=module', '-e', program])
  const spilt = () => statSync(path('journal.sqlite-wal'), { throwIfNoEntry: false })?.size > 1 << 20
  await child.until(() => existsSync(path('journal.v1.sqlite')) && spilt(), 'the migration was under way')
  await child.stop('SIGKILL')
  assert.equal(await doctor(home), `sound; ${counts}; version 1`)

  const offers = []
  const bridge = startBridge(addon, account, (text) => offers.push(text))
  t.after(() => bridge.stop())
  await until(async () => offers.length && (await doctor(home)).startsWith('sound; 0 waiting'))
  assert.deepEqual(offers.join().match(/^(context|trigger) .*/gm), [
    'context in flight',
    'trigger in flight',
    'context that waits',
    'trigger that waits',
  ])
  assert.match(await doctor(home), /1 awaiting keys.*version (?!1$)\d+$/)
  assert.equal(statSync(path('journal.v1.sqlite')).mode & 0o077, 0)
})
