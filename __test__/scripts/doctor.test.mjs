// `dsh-parley status` and `doctor` beside a bridge with one fault after another.
import assert from 'node:assert/strict'
import { spawnSync } from 'node:child_process'
import { chmodSync, mkdirSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { test } from 'node:test'
import { cli } from '../../harness/cli.mjs'
import { createWorkspace } from '../../harness/conversation.mjs'
import { prepared } from '../../harness/fixture.mjs'
import { mentioning } from '../../harness/matrix.mjs'
import { until } from '../../harness/until.mjs'
import words from '../../src/bridge/status/words.json' with { type: 'json' }

test('each fault is named, in the words of the card', async (t) => {
  const bridge = await prepared(t, { dsh: {}, room: { name: 'Club\u001b[2J' } })
  const { dsh, bot, person, proxy } = bridge
  const finds = async (code, ...texts) => {
    let said
    const found = async () =>
      (said = await cli(dsh, ['doctor'])).code === code && texts.every((text) => said.stdout.includes(text))
    await until(found, () => `${texts}; doctor said ${JSON.stringify(said)}`)
  }
  await finds(0, 'Matrix is not set up')

  await t.test('status has the account, the device, the room, and who was ignored', async () => {
    const stranger = await bridge.addMember('Cy')
    await bridge.connect({ password: bot.password, allowedSenders: [person.userId, '@Bo:hs.test'] })
    await stranger.say(bridge.roomId, 'my words', mentioning(bot))
    await bridge.say('chatter')
    await bridge.settle()
    const { code, stdout } = await cli(dsh, ['status'])
    const { bridge: status } = JSON.parse((await cli(dsh, ['status', '--json'])).stdout)
    assert.deepEqual(
      [code, status.state, status.ignored.map(({ userId, reason }) => [userId, reason])],
      [
        0,
        'bound',
        [
          [person.userId, 'not-addressed'],
          [stranger.userId, 'not-allowed'],
        ],
      ],
    )
    for (const text of [
      bot.userId,
      status.device.id,
      `${bridge.roomId}): main, 3 members, conversation “Title”`,
      words.ignored['not-allowed'],
      'Did you mean @bo:hs.test?',
    ])
      assert.ok(stdout.includes(text), stdout)
    for (const text of ['my words', '\u001b', bot.password]) assert.ok(!stdout.includes(text))
  })

  await t.test('a wrong password, bad settings, no homeserver and no conversation', async () => {
    await bridge.save({ reply: 'always' })
    await finds(1, words.details['invalid-settings'], 'Needs attention: reply.')
    await bridge.save({ password: 'wrong' })
    await finds(1, words.details['wrong-password'])
    await bridge.save({ roomId: '' })
    await finds(1, 'Needs attention: roomId.', words.quotes)
    await bridge.save({ workspaceId: (await createWorkspace(dsh)).workspaceId })
    await finds(1, words.states.unbound)
    await bridge.connect()
    await proxy.close()
    await finds(1, words.details['server-unreachable'])
    await proxy.reopen()
  })

  await t.test('an unsigned device', async () => {
    const { Element } = await import('../../harness/element.mjs')
    t.after(() => Element.stopAll())
    await (await Element.signIn(bot)).setUpRecovery()
    await person.encrypt(bridge.roomId)
    await bridge.connect({ password: bot.password })
    await finds(1, words.recovery['key-missing'])
  })

  await t.test('a read-only directory, and DSH stopped', async () => {
    await dsh.stop()
    await finds(1, 'DSH is not running')
    assert.equal((await cli(dsh, ['status'])).code, 1)
    chmodSync(join(dsh.home, 'crosstalk/inbox'), 0o500)
    await finds(1, 'crosstalk/inbox cannot be written. Make it writable')
  })
})

test('a full disk is named, whether DSH runs or not', async (t) => {
  const bridge = await prepared(t, { dsh: {} })
  const { dsh } = bridge
  const directory = join(dsh.home, 'dsh-matrix')
  mkdirSync(directory)
  if (spawnSync('mount', ['-t', 'tmpfs', '-o', 'size=2m,mode=700', 'tmpfs', directory]).status !== 0) {
    return t.skip('mounting a small file system needs root on Linux')
  }
  t.after(() => spawnSync('umount', ['--lazy', directory]))
  await bridge.connect()
  for (const name of ['running', 'stopped']) {
    if (name === 'stopped') await dsh.stop()
    const fill = () => writeFileSync(join(directory, name), Buffer.alloc(4 << 20), { mode: 0o600 })
    assert.throws(fill, { code: 'ENOSPC' })
    const { code, stdout } = await cli(dsh, ['doctor'])
    assert.deepEqual([code, stdout.includes(words.details['disk-full'])], [1, true], stdout)
    assert.doesNotMatch(stdout, /writable|Check the permissions/)
  }
})
