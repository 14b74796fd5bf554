// The manual's examples of settings and commands, taken from its pages and run as they stand.
import assert from 'node:assert/strict'
import { readFileSync, writeFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { test } from 'node:test'
import { binFolder, cli } from '../../harness/cli.mjs'
import { dshEnv } from '../../harness/dsh-home.mjs'
import { NO_PAGE } from '../../harness/fixture.mjs'
import { since } from '../../harness/hosts.mjs'
import { namesIn, Peer } from '../../harness/peers.mjs'
import { run, scratch } from '../../harness/process.mjs'
import { owned, Room } from '../../harness/rooms.mjs'
import { projectRoot } from '../../harness/tools.mjs'
import { until } from '../../harness/until.mjs'

/** The first block of code on a page that has `words`. */
function example(page, words) {
  const text = readFileSync(join(projectRoot, 'docs', `${page}.md`), 'utf8')
  const block = [...text.matchAll(/^```\w+\n(.*?)^```/gms)].map(([, code]) => code).find((it) => it.includes(words))
  assert.ok(block, `${page} has no example with ${words}`)
  return block
}

test('the manual’s examples', async (t) => {
  const userHome = scratch('user')
  const bridge = await owned(t, { dsh: { rows: NO_PAGE, env: { HOME: userHome } } })
  const { dsh, model, room, person, bot, workspace } = bridge
  const PATH = `${dirname(process.execPath)}:${binFolder(dsh)}:/usr/bin:/bin`
  const shell = (script, env = { DSH_HOME: dsh.home, PATH }) => run('sh', ['-ec', script], { cwd: userHome, env })
  const answers = (words, reply) => model.once(({ prompt }) => prompt.includes(words), reply)

  await t.test('a post with a file', async () => {
    writeFileSync(join(userHome, 'build.log'), 'error: no such file\n')
    await shell(example('scripts', 'dsh-parley post'))
    await room.next(/^The nightly build failed\./)
    await until(async () => (await room.sent()).some(({ content }) => content.filename === 'build.log'))
  })

  await t.test('a review of a diff', async () => {
    const { name } = await Peer.join(dsh, 'api')
    await shell('git init -q; echo one >notes; git add notes; echo two >notes', dshEnv(dsh.home))
    answers('+two', 'It looks right.')
    assert.match(await shell(example('scripts', 'git diff').replace('api-teal', name)), RegExp(name))
    assert.equal(readFileSync(join(userHome, 'review.txt'), 'utf8'), 'It looks right.\n')
  })

  await t.test('the line for cron', async () => {
    await room.ask()
    await room.command('!name builds', /builds/)
    answers('Sum up the failures of last night.', 'One test failed.')
    await shell(example('scripts', '0 7 * * *').split('0 7 * * *')[1])
    await room.next(/^One test failed\.$/)
  })

  const skip = since('0.1.7') && 'this release keeps settings in its profile'
  await t.test('the settings for each room, and for a room of friends', { skip }, async () => {
    assert.doesNotMatch((await room.ask()).request.text, /read-only/)
    for (const page of ['settings', 'security']) {
      const other = await Room.served(bridge)
      const guest = await other.admit('Bo')
      const settings = example(page, 'dsh-matrix:')
        .replace('@ada:example.org', person.userId)
        .replace('@bo:example.org', guest.userId)
        .replace(/!\w+:example\.org/, other.id)
        .replaceAll('example.org', 'hs.test')
        .replace(/<[a-z ]+ workspace>/g, workspace.workspaceId)
      await dsh.stop()
      const account = `  homeserverUrl: ${bridge.proxy.url}\n  userId: '${bot.userId}'\n`
      writeFileSync(join(dsh.home, 'settings.yaml'), settings + account)
      await dsh.start()
      assert.match((await other.ask({}, guest)).request.text, /read-only/)
      assert.deepEqual((await dsh.readiness()).warnings ?? [], [])
    }
  })

  await t.test('another directory for crosstalk, and no crosstalk', { skip }, async () => {
    async function restartWith(patch) {
      await dsh.stop()
      writeFileSync(join(dsh.home, 'profiles/web/cordis.patch.yml'), patch)
      await dsh.start()
    }
    await restartWith(example('settings', 'homeDir'))
    await until(() => namesIn(userHome, 'talk/registry').length)
    assert.match((await cli(dsh, ['list', '--dir', join(userHome, 'talk')])).stdout, /api-/)
    await restartWith(example('moving', 'disabled: true'))
    await dsh.status({ error: undefined })
    assert.doesNotMatch(await (await Peer.create(dsh, workspace)).call('list_agents', { scope: 'peers' }), /api-/)
  })
})
