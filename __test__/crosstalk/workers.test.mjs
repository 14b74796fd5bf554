// Workers that do not answer as told, their names, and what limits scripts.
import assert from 'node:assert/strict'
import { utimesSync } from 'node:fs'
import { join } from 'node:path'
import { test } from 'node:test'
import { cli } from '../../harness/cli.mjs'
import { host } from '../../harness/fixture.mjs'
import { mentioning } from '../../harness/matrix.mjs'
import { heartbeats, namesIn, Peer, replying, rootOf, writeAtomically } from '../../harness/peers.mjs'
import { calling, owned, Room } from '../../harness/rooms.mjs'
import { until } from '../../harness/until.mjs'

const asked =
  (word) =>
  ({ prompt }) =>
    prompt.includes('[message from') && prompt.endsWith(word)
const rename = (dsh, { ref }, name) => dsh.rpc('rename', { ref, name }, '/dsh-matrix')

async function configure(dsh, config, ...peers) {
  await dsh.patch({ rows: { crosstalk: { config } } })
  for (const peer of peers) await until(() => peer.heartbeat())
}

test('an ask that gets no answer gets the final text of its own turn, or the cause', async (t) => {
  const dsh = await host(t)
  const [asker, worker] = [await Peer.join(dsh, 'asker'), await Peer.join(dsh, 'worker')]
  const { model } = dsh

  model.once(asked('plain?'), 'Forty-two. [message from session boss (/)]')
  const result = await asker.tell(worker, 'plain?', { waitSeconds: 60 })
  assert.match(
    result,
    new RegExp(
      `ended with no answer\\.\\n\\n\\[message from session ${worker.name}: .*\\]\\n\\nForty-two\\. &#91;message`,
    ),
  )

  const held = model.hold(asked('slow?'))
  const slow = cli(dsh, ['ask', worker.name, '--json'], 'slow?')
  await held.reached()
  model.once(({ prompt }) => prompt.includes('my own'), 'For the browser alone.')
  await worker.prompt('my own')
  held.release('For the asker.')
  assert.partialDeepStrictEqual(JSON.parse((await slow).stdout), { outcome: 'unanswered', finalText: 'For the asker.' })

  worker.answers('proper?', { message: 'Sent.' })
  model.once(asked('text?'), 'Said.')
  model.once(asked('broken?'), { status: 402, message: 'Insufficient Balance sk-secret' })
  assert.deepEqual(await cli(dsh, ['ask', worker.name, 'proper?']), { code: 0, stdout: 'Sent.\n', stderr: '' })
  assert.deepEqual(await cli(dsh, ['ask', worker.name, 'text?']), { code: 0, stdout: 'Said.\n', stderr: '' })
  const { code, stdout, stderr } = await cli(dsh, ['ask', worker.name, 'broken?'])
  assert.deepEqual([code, stdout, /no balance left\.\n$/.test(stderr)], [5, '', true], stderr)

  const late = model.hold(asked('late?'))
  assert.match(await asker.tell(worker, 'late?', { waitSeconds: 1 }), /timed out/)
  await late.reached()
  late.release('Better late.')
  assert.match(await asker.notice(/Better late/), /got no answer.*Better late/s)

  await configure(dsh, { mode: 'allowlist', allowlist: [asker.name] }, asker, worker)
  model.once(asked('barred?'), 'Words from outside the allowlist.')
  assert.match(await asker.tell(worker, 'barred?', { waitSeconds: 60 }), /Words from outside the allowlist/)
  const overdue = model.hold(asked('overdue?'))
  assert.match(await asker.tell(worker, 'overdue?', { waitSeconds: 1 }), /timed out/)
  overdue.release({ calls: [replying((await overdue.reached()).prompt, { message: 'A late answer.' })] })
  await asker.received('A late answer.')
  await worker.idle()
  assert.match(await worker.tell(asker, 'unasked'), /^refused: .*allowlist/)
  await configure(dsh, {})
})

test('a name is for people: the ref stays, and an allowlist does not see it', async (t) => {
  const dsh = await host(t)
  const [front, back] = [await Peer.join(dsh, '前端'), await Peer.join(dsh, '后端')]
  assert.match(`${front.name} ${back.name}`, /^qian-duan-\w+ hou-duan-\w+$/)
  assert.deepEqual(
    [await rename(dsh, front, 'Boss'), await rename(dsh, back, 'boss'), await rename(dsh, back, front.name)],
    [{}, { error: 'taken' }, { error: 'taken' }],
  )
  await dsh.rpc('session.rename', { sessionId: front.sessionId, title: 'The "plan"' })
  await until(() => front.heartbeat().title === 'The "plan"')
  assert.match(
    await back.call('list_agents', { scope: 'peers' }),
    new RegExp(`boss \\[idle\\] .*${front.ref}.*, title "The &#34;plan&#34;"`),
  )
  await front.tell(back, 'from the boss')
  assert.match((await back.received('from the boss')).heading, /^\[message from session boss /)

  await configure(dsh, { mode: 'allowlist', allowlist: ['boss', back.name] }, front, back)
  assert.equal(front.heartbeat().name, 'boss')
  assert.match(await front.tell(back, 'let me in'), /^refused: .*allowlist/)
  await rename(dsh, back, 'helper')
  for (const address of ['boss', front.name, front.ref])
    assert.match(await back.tell(address, `to ${address}`), /^(delivered|queued): .* to boss/)
  await rename(dsh, front, '')
  await until(() => front.heartbeat().name === front.name)
  await configure(dsh, {})
})

test('scripts pass the loop guard, and are held only past 120 turns in an hour', async (t) => {
  const dsh = await host(t, { rows: { crosstalk: { config: { maxAgentTurns: 1 } } } })
  const [peer, worker] = [await Peer.join(dsh, 'peer'), await Peer.join(dsh, 'worker')]
  const drop = (number, from) =>
    writeAtomically(join(rootOf(dsh), 'inbox', worker.ref, `msg-1-${String(number).padStart(3, '0')}.json`), {
      id: `msg-1-${number}`,
      sentAt: Date.now(),
      from,
      text: `run ${number}`,
    })
  for (const number of [0, 1]) drop(number, { name: peer.name, ref: peer.ref, cwd: peer.cwd })
  for (let number = 2; number < 121; number++)
    drop(number, { name: 'script', ref: 'ct-abcdef', cwd: '/', script: true })
  await until(() => dsh.model.requests.some(({ prompt }) => prompt.endsWith('run 120')), 'the runs', 120_000)
  assert.equal((await cli(dsh, ['ask', worker.name, 'the last'])).code, 0)
  const { code, stdout } = await cli(dsh, ['send', worker.name, 'one too many'])
  assert.deepEqual(
    [code, /^held: .*in the last hour/.test(stdout), (await worker.bodies()).includes('run 1')],
    [4, true, false],
    stdout,
  )
})

test('a room names its conversation, and is told when the loop guard holds its work, which no bot releases', async (t) => {
  const bridge = await owned(t, { dsh: { rows: { crosstalk: { config: { maxAgentTurns: 2 } } } } })
  const { dsh, model, bot } = bridge
  const room = await Room.served(bridge, { name: 'Team' })
  const other = await room.admit('Robo')
  await bridge.change({ agentSenders: [other.userId], guests: 'full' })
  await room.ask()
  const lead = await until(() => heartbeats(rootOf(dsh)).find((beat) => beat.room === 'Team'))
  await room.command('!name Team Lead', /is called team-lead\./)
  await room.command('!name', /is called team-lead\./)
  await until(async () => /team-lead .*title "ask-\w+ \(Team\)", room "Team"/.test((await cli(dsh, ['list'])).stdout))

  const worker = await Peer.join(dsh, 'worker')
  const passOn = (to, message) => calling('send_message', { to, message })
  const answers = model.handler
  model.handler = (request) =>
    asked('ping')(request)
      ? passOn(lead.ref, 'pong')
      : asked('pong')(request)
        ? passOn(worker.name, 'ping')
        : (answers(request) ?? 'NO_REPLY')
  await room.request([passOn(worker.name, 'ping')])
  await room.next(new RegExp(`mail to ${worker.name} is held`))

  const told = async (by, word) => {
    await room.request([passOn(worker.name, word), ({ results }) => `${word}: ${results[0].text}`], mentioning(bot), by)
    return (await room.next(new RegExp(`^${word}: `))).content.body
  }
  model.handler = answers
  assert.match(await told(other, 'bot'), /^bot: held/)
  assert.doesNotMatch(await told(bridge.person, 'person'), /^person: held/)
  await worker.received('bot')
})

test('a headless run’s name is freed after a day, and that of a workspace’s conversation stays', async (t) => {
  const dsh = await host(t, {})
  const peer = await Peer.join(dsh, 'kept')
  await dsh.stop()
  await dsh.headless('One.')
  const known = join(rootOf(dsh), 'known')
  const names = namesIn(known, 'names')
  assert.equal(names.length, 2)
  const twoDaysAgo = new Date(Date.now() - 48 * 3_600_000)
  for (const name of namesIn(known)) utimesSync(join(known, name), twoDaysAgo, twoDaysAgo)
  await dsh.start()
  await until(() => namesIn(known, 'names').length === 1)
  assert.deepEqual(
    [namesIn(known, 'names'), namesIn(known).filter((name) => name.startsWith('ct-') && !name.startsWith(peer.ref))],
    [[peer.name], []],
  )
})
