// Moments in DSH's life that are too short to catch on a real host, against a stand-in.
import assert from 'node:assert/strict'
import { test } from 'node:test'
import { Sessions } from '../../lib/sessions.js'

function standIn() {
  const agent = { status: 'idle', session: { events: [{ type: 'user/message', data: { id: 'parley-1' } }] } }
  const dsh = { hasStore: true }
  const services = { agents: { get: () => agent }, sessions: { flush: async () => dsh.hasStore } }
  const { host } = new Sessions({ get: (name) => services[name], effect: (start) => (dsh.unload = start()) }, 'parley-')
  dsh.locate = () => host.locate({ sessionId: 'session', id: 'parley-1' })
  dsh.agent = agent
  dsh.offer = (entry) =>
    host.offer({ sessionId: 'session', id: 'parley-2', blocks: ['hi'], source: { form: 'user' }, entry })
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

test('an offer is never reported as taken unless it was, whatever else is entering', async () => {
  const { agent, offer } = standIn()
  const taken = []
  const take = ({ id }) => taken.push(id)
  Object.assign(agent, {
    status: 'running',
    followup: take,
    steer: take,
    inbox: { nextTurn: [], nextStep: [], remove: () => false },
  })
  agent.session.events.push({ type: 'turn/start', data: {} })
  assert.deepEqual([(await offer('followup')).place, taken], ['blocked', []])
  assert.deepEqual([(await offer('steer')).place, taken.splice(0)], ['queued', ['parley-2']])
  agent.session.events.push({ type: 'step/start', data: {} })
  assert.deepEqual([(await offer('followup')).place, taken], ['queued', ['parley-2']])
})
