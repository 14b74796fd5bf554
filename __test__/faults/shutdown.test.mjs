// Moments of DSH's shutdown that are too short to catch on a real host, against a stand-in.
import assert from 'node:assert/strict'
import { test } from 'node:test'
import { Sessions } from '../../lib/sessions.js'

function standIn() {
  const agent = { status: 'idle', session: { events: [{ type: 'user/message', data: { id: 'parley-1' } }] } }
  const dsh = { hasStore: true }
  const services = { agents: { get: () => agent }, sessions: { flush: async () => dsh.hasStore } }
  const { host } = new Sessions({ get: (name) => services[name], effect: (start) => (dsh.unload = start()) }, 'parley-')
  dsh.locate = () => host.locate({ sessionId: 'session', id: 'parley-1' })
  return dsh
}

test('a message does not count as logged once DSH’s store has gone', async () => {
  const dsh = standIn()
  assert.equal((await dsh.locate()).place, 'logged')
  dsh.hasStore = false
  await assert.rejects(dsh.locate(), /no store/)
})

test('an unloaded row gets no answer by which it could settle a message', async () => {
  const dsh = standIn()
  dsh.unload()
  await assert.rejects(dsh.locate(), /unloaded/)
})
