// Sets the week up, lives it, and prints its counts. The exit code is 1 unless each count of a fault is zero.
import assert from 'node:assert/strict'
import { existsSync, readdirSync } from 'node:fs'
import { join } from 'node:path'
import { test } from 'node:test'
import { cli } from '../harness/cli.mjs'
import { makeRepository } from '../harness/repository.mjs'
import { echo, owned, Room } from '../harness/rooms.mjs'
import { startStockSynapse } from '../harness/synapse.mjs'
import { days } from './days.mjs'
import { Tally } from './tally.mjs'

/** One where it is about noon, so that all the week's tokens are of one day. */
function noonZone() {
  const behind = new Date().getUTCHours() - 12
  return `Etc/GMT${behind < 0 ? '' : '+'}${behind}`
}

const filesIn = (folder) =>
  (existsSync(folder) ? readdirSync(folder, { recursive: true, withFileTypes: true }) : [])
    .filter((entry) => entry.isFile() && entry.name !== 'lock')
    .map((entry) => join(entry.parentPath, entry.name))

async function leftOver({ dsh }, git, status) {
  const folders = ['dsh-matrix/tasks', 'dsh-matrix/cli/requests', 'crosstalk/inbox', 'crosstalk/held']
  const peers = JSON.parse((await cli(dsh, ['list', '--json'])).stdout)
  const { counters } = await dsh.readiness()
  return [
    ...folders.flatMap((folder) => filesIn(join(dsh.home, folder))),
    ...peers.filter(({ status, cwd }) => status === 'running' || cwd.startsWith(dsh.home)).map(({ name }) => name),
    ...Object.entries(counters).flatMap(([name, count]) => (count ? `${name}: ${count}` : [])),
    ...[git('branch', '--list', 'task/*'), git('status', '--short')].filter(Boolean),
    ...(/^Nothing needs you\.\nThe agent is idle\.\nMode/.test(status) ? [] : [status]),
  ]
}

test('a week', async (t) => {
  const synapse = await startStockSynapse()
  t.after(() => synapse.stop())
  const bridge = await owned(t, { encrypted: true, synapse, dsh: { plugins: ['guarded'] } })
  const { room, model, person: owner } = bridge
  const git = makeRepository(bridge.workspace.path, { 'a.txt': 'one\n' })
  const team = await Room.served(bridge, { name: 'Team' })
  const guest = await team.admit('Bo')
  await bridge.change({ timeZone: noonZone(), rooms: { [team.id]: { dailyTokens: 10_000 } } })
  model.handler = (request) => (request.prompt.includes('scheduled: ') ? 'Checked.' : echo(request))

  const [tally, began] = [new Tally(), Date.now()]
  for (const [name, live] of Object.entries(days({ bridge, team, guest, tally }))) {
    console.log(name)
    await live()
  }

  const status = await room.command('!status', /in all/)
  const counted = Number(status.match(/([\d,]+) in all/)[1].replaceAll(',', ''))
  const events = (await tally.judgeRings(room, owner)) + (await tally.judgeRings(team, owner, guest))
  tally.faults['left over'] = await leftOver(bridge, git, status)
  const [minutes, merges] = [Math.round((Date.now() - began) / 60_000), git('rev-list', '--count', 'main') - 1]
  console.table({
    minutes,
    'outcomes expected': tally.outcomes,
    'events of the agent’s': events,
    merges,
    'tokens counted': counted,
    'tokens by the model': model.tokens,
    ...Object.fromEntries(Object.entries(tally.faults).map(([kind, all]) => [kind, all.length])),
  })
  const found = Object.entries(tally.faults).filter(([, all]) => all.length)
  assert.deepEqual({ found, counted, merges }, { found: [], counted: model.tokens, merges: 3 })
})
