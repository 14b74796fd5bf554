// The installed `dsh-parley` command.
import assert from 'node:assert/strict'
import { chmodSync, mkdirSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { test } from 'node:test'
import { cli } from '../../harness/cli.mjs'
import { bound, host } from '../../harness/fixture.mjs'
import { inJournal } from '../../harness/journal.mjs'
import { heartbeats, Peer, rootOf } from '../../harness/peers.mjs'
import { until } from '../../harness/until.mjs'

test('list and send, with text or standard input, as a script', async (t) => {
  const dsh = await host(t)
  const worker = await Peer.join(dsh, 'worker')
  assert.ok((await cli(dsh, ['list'])).stdout.includes(`${worker.name} [idle] — ${worker.cwd}`))
  assert.equal(JSON.parse((await cli(dsh, ['list', '--json'])).stdout)[0].ref, worker.ref)

  assert.match((await cli(dsh, ['send', worker.name, 'build failed'])).stdout, /^delivered: /)
  assert.equal((await worker.received('build failed')).heading, `[message from script (${dsh.home})]`)
  assert.equal(
    JSON.parse((await cli(dsh, ['send', worker.ref, '--json'], '\ufeffpiped\r\n')).stdout).status,
    'delivered',
  )
  await worker.received('piped')
  assert.equal((await cli(dsh, ['send', worker.name, '-'], 'dashed')).code, 0)
  await worker.received('dashed')

  for (const [input, cause] of [
    [Buffer.from('\ufeffcafé', 'utf16le'), /not UTF-8/],
    [Buffer.from('plain', 'utf16le'), /not UTF-8/],
    [Buffer.from('café', 'latin1'), /not UTF-8/],
    [`start${'\n'.repeat(400_000)}END`, /too long/],
  ]) {
    const { code, stderr } = await cli(dsh, ['send', worker.name], input)
    assert.deepEqual([code, cause.test(stderr)], [2, true], stderr)
  }
  assert.deepEqual(await worker.bodies(), ['build failed', 'piped', 'dashed'])
})

test('--wait prints the answer alone, and each ending has its exit code', async (t) => {
  const dsh = await host(t)
  const worker = await Peer.join(dsh, 'worker')
  worker.answers('ready?', { message: 'yes\u001b[2J' })
  assert.deepEqual(await cli(dsh, ['send', worker.name, '--wait'], 'ready?'), {
    code: 0,
    stdout: 'yes[2J\n',
    stderr: '',
  })
  worker.answers('deploy?', { message: 'no', status: 'declined' })
  for (const [code, args, input] of [
    [6, ['send', worker.name, 'deploy?', '--wait']],
    [5, ['send', worker.name, 'ignored', '--wait', '30']],
    [3, ['send', 'nobody-teal', 'hi']],
    [2, ['send', worker.name], ''],
    [2, ['send', worker.name], 'x'.repeat(500_000)],
    [2, ['shout']],
    [0, ['send', '--help']],
  ]) {
    assert.equal((await cli(dsh, args, input)).code, code, args.join(' '))
  }
  assert.match(
    JSON.parse((await cli(dsh, ['send', 'nobody-teal', 'hi', '--json'])).stdout).error,
    new RegExp(worker.name),
  )
  assert.ok(!heartbeats(rootOf(dsh)).some(({ script }) => script))

  await dsh.patch({ rows: { crosstalk: { config: { mode: 'allowlist', allowlist: ['boss'] } } } })
  await until(() => worker.heartbeat())
  assert.equal((await cli(dsh, ['send', worker.name, 'hi'])).code, 4)
})

test('doctor finds what is wrong, beside a running bridge too, and prints no secret', async (t) => {
  const bridge = await bound(t, { dsh: {} })
  const { dsh, bot } = bridge
  await bridge.connect({ password: bot.password })
  const levels = async (code) => {
    const result = await cli(dsh, ['doctor', '--json'])
    assert.equal(result.code, code)
    assert.doesNotMatch(result.stdout + (await cli(dsh, ['doctor'])).stdout, new RegExp(`syt_|syr_|${bot.password}`))
    return JSON.parse(result.stdout)
      .findings.filter(({ level }) => level !== 'ok')
      .map(({ check, level }) => `${check}: ${level}`)
  }
  assert.deepEqual(await levels(0), [])

  await dsh.stop()
  const root = rootOf(dsh)
  mkdirSync(join(root, 'held/ct-abcdef'), { mode: 0o700 })
  for (const name of ['held/ct-abcdef/a.json', 'held/ct-abcdef/b.json.corrupt', 'registry/ct-abcdef.json'])
    writeFileSync(join(root, name), '{}')
  chmodSync(join(root, 'known'), 0o755)
  inJournal(dsh, 'PRAGMA user_version = 9')
  assert.deepEqual(await levels(1), [
    'permissions: problem',
    'peers: warning',
    'held mail: warning',
    'quarantine: warning',
    'journal: problem',
    'bridge: problem',
  ])
})
