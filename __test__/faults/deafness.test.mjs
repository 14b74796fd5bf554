// No event, and no request that fails for ever, keeps a room from hearing what comes after it.
import assert from 'node:assert/strict'
import { globSync } from 'node:fs'
import { join } from 'node:path'
import { DatabaseSync } from 'node:sqlite'
import { test } from 'node:test'
import { bound } from '../../harness/fixture.mjs'
import { whileDown } from '../../harness/journal.mjs'

const heard = async (bridge) =>
  (await bridge.settle()).map(({ text }) => text).filter((text) => !text.startsWith('sentinel'))

test('a room key that the store cannot read, or a key query that always fails, holds up no other message', async (t) => {
  const bridge = await bound(t, { encrypted: true })
  const { dsh, person, proxy, roomId } = bridge
  await bridge.settle()
  await whileDown(dsh, async () => {
    for (const file of globSync(join(dsh.home, 'dsh-matrix/devices/*/matrix-sdk-crypto.sqlite3'))) {
      const store = new DatabaseSync(file)
      store.exec("UPDATE inbound_group_session SET data = x'00'")
      store.close()
    }
    await bridge.mention('under the damaged key')
    await person.crypto.forceDiscardSession(roomId)
  })
  assert.deepEqual(await heard(bridge), [])
  assert.equal((await dsh.readiness()).counters.undecrypted, 1)

  proxy.hook = (exchange) => exchange.path.endsWith('/keys/query') && exchange.respond({ status: 500 })
  await bridge.addMember('Bo')
  await bridge.mention('after Bo')
  assert.deepEqual(await heard(bridge), ['after Bo'])
})
