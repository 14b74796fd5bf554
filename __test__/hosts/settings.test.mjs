// The plugin's settings beside DSH's own, which each release and each schemastery keeps differently.
import assert from 'node:assert/strict'
import { test } from 'node:test'
import { prepared } from '../../harness/fixture.mjs'
import { since } from '../../harness/hosts.mjs'

async function settingsWork(t, env) {
  const rows = since('0.1.7') ? {} : { 'dsh-matrix': { config: { typing: true } } }
  const bridge = await prepared(t, { dsh: { env, rows } })
  const { dsh, roomId } = bridge
  await dsh.status({ state: 'missing-settings' })
  await bridge.connect()
  const { namespaces } = await dsh.rpc('settings.describe')
  const { value } = namespaces.find(({ ns }) => ns === 'dsh-matrix')
  assert.deepEqual([value.roomId, value.typing], [roomId, !since('0.1.7')])
  await bridge.delivered(await bridge.mention('hello'))
  return dsh
}

test("settings bind the room, and DSH's own call describes them", (t) => settingsWork(t))

test(
  'so they do on a schemastery with no volatile fields',
  { skip: since('0.1.2') && 'it needs a newer one' },
  async (t) => {
    const dsh = await settingsWork(t, {
      NODE_OPTIONS: `--import=${import.meta.resolve('../../harness/old-schemastery.mjs')}`,
    })
    assert.match(dsh.output, /schemastery is 3\.18\.1/)
  },
)
