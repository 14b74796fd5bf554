// The settings file as people edit it by hand.
import assert from 'node:assert/strict'
import { readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { test } from 'node:test'
import { TOKEN } from '../../harness/bridge.mjs'
import { Tab } from '../../harness/browser.mjs'
import { cli } from '../../harness/cli.mjs'
import { bound, NO_PAGE, prepared } from '../../harness/fixture.mjs'
import { since } from '../../harness/hosts.mjs'
import { mentioning } from '../../harness/matrix.mjs'
import { until } from '../../harness/until.mjs'

test(
  'slips in the settings file',
  { skip: since('0.1.7') && 'this release keeps settings in its profile' },
  async (t) => {
    const bridge = await prepared(t, { dsh: { rows: NO_PAGE } })
    const { dsh, bot, person, proxy, roomId, workspace } = bridge
    const stranger = await bridge.addMember('Cy')
    await bridge.connect()
    const start = async (lines, expected) => {
      await dsh.stop()
      const known = [`homeserverUrl: ${proxy.url}`, `userId: '${bot.userId}'`, `workspaceId: ${workspace.workspaceId}`]
      writeFileSync(join(dsh.home, 'settings.yaml'), ['dsh-matrix:', ...known, ...lines].join('\r\n  '))
      await dsh.start()
      return dsh.status(expected)
    }

    const { warnings } = await start(
      [`roomId: '${roomId}:hs.test'`, `allowedSender: ['@bo:hs.test; ${person.userId}']`, 'colour: blue'],
      { state: 'bound' },
    )
    assert.deepEqual(
      warnings.toSorted((a, b) => a.key.localeCompare(b.key)),
      [
        { key: 'allowedSender', kind: 'misspelt', suggestion: 'allowedSenders' },
        { key: 'colour', kind: 'unknown' },
      ],
    )
    await stranger.say(bridge.roomId, 'let me in', mentioning(bot))
    assert.deepEqual(await bridge.settle(), [])

    await start([`roomId: ${roomId}`], { state: 'missing-settings', field: 'roomId' })
  },
)

test('a file that no longer parses is named by doctor and the card, until it is corrected', async (t) => {
  const bridge = await bound(t, { dsh: {} })
  const { dsh, bot } = bridge
  const name = since('0.1.7') ? 'profiles/web/cordis.patch.yml' : 'settings.yaml'
  // DSH cannot get past its own welcome while it cannot save.
  const tab = await Tab.onCard(t, dsh)
  const good = readFileSync(join(dsh.home, name), 'utf8')
  const sentence = `DSH cannot parse ${name}`
  async function edit(text, code) {
    writeFileSync(join(dsh.home, name), text)
    let said
    const agrees = async () => (said = await cli(dsh, ['doctor'])).code === code
    await until(agrees, () => `exit code ${code}; doctor said ${said.stdout}`)
    assert.equal(said.stdout.includes(sentence), code === 1, said.stdout)
  }

  await edit(`${good}  owners: [@ada:hs.test\n`, 1)
  await tab.shows(RegExp(sentence))
  await assert.rejects(bridge.change({ userId: bot.userId }, { [TOKEN]: bot.token }), /cannot parse/)
  // The settings and the token from before are still in force.
  await bridge.delivered(await bridge.mention('still here'))
  await edit(good, 0)
  await tab.hides(RegExp(sentence))

  await edit('dsh-matrix: a text\n', 1)
  await edit(good, 0)
})
