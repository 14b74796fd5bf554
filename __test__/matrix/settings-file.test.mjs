// The settings file as people edit it by hand.
import assert from 'node:assert/strict'
import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { test } from 'node:test'
import { prepared } from '../../harness/fixture.mjs'
import { since } from '../../harness/hosts.mjs'
import { mentioning } from '../../harness/matrix.mjs'

test(
  'slips in the settings file',
  { skip: since('0.1.7') && 'this release keeps settings in its profile' },
  async (t) => {
    const bridge = await prepared(t, { dsh: {} })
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
