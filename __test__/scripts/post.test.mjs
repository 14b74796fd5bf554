// `dsh-parley post`.
import assert from 'node:assert/strict'
import { copyFileSync, readdirSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { test } from 'node:test'
import { cli } from '../../harness/cli.mjs'
import { bound, homeserver } from '../../harness/fixture.mjs'
import { inJournal } from '../../harness/journal.mjs'
import { unique } from '../../harness/matrix.mjs'
import { namesIn } from '../../harness/peers.mjs'
import { isSend, isUpload } from '../../harness/proxy.mjs'
import { calling, owned, Room } from '../../harness/rooms.mjs'
import { until } from '../../harness/until.mjs'

test('posting to an owner’s encrypted rooms', async (t) => {
  const bridge = await owned(t, { encrypted: true, dsh: {} })
  const { dsh, model, person, proxy, room } = bridge
  const post = (args, input) => cli(dsh, ['post', ...args], input)
  const requests = join(dsh.home, 'dsh-matrix/cli/requests')

  await t.test('it reaches the only room, encrypted and with no turn, and is context for the next', async () => {
    const before = model.requests.length
    writeFileSync(join(dsh.home, 'build.log'), 'error 7')
    assert.match(
      (await post(['--file', 'build.log', '-'], 'The **build** failed.\n')).stdout,
      /^delivered: post to Ada/,
    )
    assert.match((await room.next(/^The \*\*build/)).content.formatted_body, /<strong>/)
    const { content } = await room.next(/^build\.log$/)
    assert.deepEqual([String(await person.attachment(content)), content.info.mimetype], ['error 7', 'text/plain'])
    assert.ok(proxy.requests.filter(isSend).every(({ path }) => path.includes('m.room.encrypted')))
    assert.equal(model.requests.length, before)
    assert.match(
      (await room.ask()).request.prompt,
      /background\]\nA script posted this as you: The \*\*build\*\* failed\..*file "build\.log"/s,
    )
  })

  await t.test('it has no terminal codes, and its Markdown reads on a phone', async () => {
    await post([], '# \x1b[1;31mFAILED\x1b[0m\n**结论：**见 C:\\ci\\.log\n\n| suite | ms |\n|-|-:|\n| unit | 1234 |')
    const { body, formatted_body } = (await room.next(/FAILED/)).content
    assert.match(body, /^# FAILED\n/)
    assert.equal(
      formatted_body,
      '<p><strong>FAILED</strong></p>\n<p><strong>结论：</strong>见 C:\\ci\\.log</p>\n' +
        '<pre><code>suite    ms\n-----------\nunit   1234\n</code></pre>',
    )
  })

  await t.test('the mark of waiting and the agent’s reactions are in the clear, as clients send theirs', async () => {
    const held = model.hold()
    await room.pose()
    await held.reached()
    const waiting = await room.say('This waits.')
    const reactions = async () => (await room.sent()).filter(({ type }) => type === 'm.reaction')
    const [mark] = await until(async () => (await reactions()).length && reactions())
    held.release(calling('matrix_react', { eventId: waiting, key: '👍' }))
    const own = await until(async () => (await reactions()).find(({ event_id }) => event_id !== mark.event_id))
    assert.deepEqual([mark.wire, own.wire], [undefined, undefined])
  })

  const team = await Room.served(bridge, { name: 'Team' })

  await t.test('an unknown room gets a list of the others, and bad input posts nothing', async () => {
    writeFileSync(join(dsh.home, 'large'), Buffer.alloc((10 << 20) + 1))
    for (const [code, args, said] of [
      [3, ['--room', '#none:hs.test', 'hi'], `${room.id}  Ada`],
      [2, ['--room', team.id, ' '], 'empty'],
      [2, ['--room', team.id, '\x1b[0m'], 'empty'],
      [2, ['--room', team.id, '--file', 'missing'], 'missing cannot be posted'],
      [2, ['--room', team.id, '--file', 'large'], 'larger than 10 MiB'],
    ]) {
      const result = await post(args)
      assert.deepEqual([result.code, result.stderr.includes(said)], [code, true], result.stderr)
    }
    assert.deepEqual(await team.rest(), [])
    await bridge.change({ owners: [bridge.person.userId, '@bo:hs.test'] })
    const { code, stderr } = await post(['hi'])
    assert.deepEqual([code, stderr.includes(`${team.id}  Team`)], [2, true])
  })

  await t.test('it is kept while DSH is down, and posted once and in order through a crash', async () => {
    await dsh.stop('SIGKILL')
    for (const text of ['one', 'two', 'taken'])
      assert.match((await post(['--room', team.id, text])).stdout, /^queued: .*kept.*DSH is not running/)
    // As if a crash had come between the journal's commit and the file's removal.
    inJournal(dsh, `INSERT INTO meta VALUES ('posted:${namesIn(requests).at(-1).replace('.json', '')}', 'true')`)
    const killed = Promise.withResolvers()
    proxy.hook = async (exchange) => {
      if (!isSend(exchange)) return
      proxy.hook = undefined
      await exchange.forward()
      killed.resolve(dsh.stop('SIGKILL'))
      await killed.promise
    }
    await dsh.start().catch(() => {})
    await killed.promise
    await dsh.start()
    await until(() => !namesIn(requests).length)
    assert.deepEqual(
      (await team.rest()).filter((body) => !body.startsWith('re ')),
      ['one', 'two'],
    )
  })

  await t.test('the text arrives whatever becomes of the file, and the cause is named', async () => {
    const tooLarge = { status: 413, body: { errcode: 'M_TOO_LARGE', error: 'the server’s own words' } }
    for (const [refusal, cause] of [
      [tooLarge, 'it is larger than the homeserver allows'],
      [{ status: 403, body: { errcode: 'M_FORBIDDEN' } }, 'the homeserver refused the upload (HTTP 403)'],
    ]) {
      proxy.hook = (exchange) => isUpload(exchange) && exchange.respond(refusal)
      const { code, stderr } = await post(['--room', team.id, 'BUILD FAILED', '--file', 'build.log'])
      assert.deepEqual([code, stderr.includes(`${cause}. The text is in the room`)], [4, true], stderr)
      await team.next(/^BUILD FAILED$/)
      assert.equal((await team.next(/^The file/)).content.body, `The file build.log was not posted: ${cause}.`)
    }
    assert.deepEqual(readdirSync(requests), [])
  })

  await t.test('while uploads fail, its text and later posts arrive, and then its file, each once', async () => {
    await dsh.stop()
    proxy.hook = (exchange) => isUpload(exchange) && exchange.respond({ status: 500 })
    await post(['--room', team.id, 'first', '--file', 'build.log'])
    await post(['--room', team.id, 'second'])
    await dsh.start()
    await team.next(/^first$/)
    await team.next(/^second$/)
    await dsh.stop('SIGKILL')
    proxy.hook = undefined
    await dsh.start()
    await team.next(/^build\.log$/)
    assert.ok(!(await team.rest()).some((body) => /^(first|second|build\.log)$/.test(body)))
  })

  await t.test('a room that will not take it is an error', async () => {
    const levels = await person.inRoom('GET', team.id, '/state/m.room.power_levels/')
    await person.setState(team.id, 'm.room.power_levels', { ...levels, events_default: 50 })
    assert.partialDeepStrictEqual(await post(['--room', team.id, 'muted']), { code: 4 })
  })
})

test('an empty file is posted with its text', async (t) => {
  // Past the proxy, which would add the length that Synapse asks for.
  const bridge = await bound(t, { settings: { homeserverUrl: (await homeserver()).url } })
  writeFileSync(join(bridge.dsh.home, 'empty.log'), '')
  assert.partialDeepStrictEqual(await cli(bridge.dsh, ['post', 'BUILD FAILED', '--file', 'empty.log']), { code: 0 })
  const [text, file] = (await bridge.sent()).map(({ content }) => content)
  assert.deepEqual(
    [text.body, file.body, (await bridge.person.attachment(file)).length],
    ['BUILD FAILED', 'empty.log', 0],
  )
})

test('the main room is the default, has its alias, and takes no post that needs an approval', async (t) => {
  const alias = unique('main')
  const bridge = await bound(t, {
    dsh: {},
    room: { room_alias_name: alias },
    settings: { roomId: `#${alias}:hs.test` },
  })
  const { dsh } = bridge
  for (const args of [['default'], ['--room', ` #${alias}:hs.test`, 'by alias']])
    assert.equal((await cli(dsh, ['post', ...args])).code, 0)
  const list = join(dsh.home, 'dsh-matrix/cli/rooms.json')
  copyFileSync(list, `${list}.before`)
  await bridge.change({ approveSends: true })
  assert.partialDeepStrictEqual(await cli(dsh, ['post', 'refused']), { code: 4 })
  await dsh.stop()
  assert.partialDeepStrictEqual(await cli(dsh, ['post', 'refused']), { code: 4 })

  // The host decides, whatever the command believed.
  copyFileSync(`${list}.before`, list)
  assert.equal((await cli(dsh, ['post', 'refused later'])).code, 0)
  await dsh.start()
  await until(async () => (await cli(dsh, ['doctor'])).stdout.includes('1 were not sent'))
  assert.deepEqual(
    (await bridge.sent()).map(({ content }) => content.body),
    ['default', 'by alias'],
  )
})
