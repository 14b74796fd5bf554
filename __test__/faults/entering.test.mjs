// An offer that an idle DSH claims at once, against a stand-in whose every step the test takes.
import assert from 'node:assert/strict'
import { EventEmitter } from 'node:events'
import { test } from 'node:test'
import { setImmediate as drained } from 'node:timers/promises'
import { Sessions } from '../../lib/sessions.js'

function offered({ claims = true, flush = async () => true } = {}) {
  const events = new EventEmitter()
  const session = { id: 'session', events: [] }
  const append = (type, data = {}) =>
    events.emit('session/event', session, session.events.at(session.events.push({ type, data }) - 1))
  const agent = {
    id: 'session',
    status: 'idle',
    session,
    inbox: { nextTurn: [], nextStep: [], remove: () => false },
    followup(message) {
      agent.status = 'running'
      append('turn/start')
      if (!claims) agent.inbox.nextTurn.push(message)
    },
  }
  const idle = () => events.emit('agent/status', { agent, status: (agent.status = 'idle') })
  const services = { agents: { get: () => agent }, sessions: { flush } }
  const sessions = new Sessions({ get: (name) => services[name], effect() {}, on: events.on.bind(events) }, 'parley-')
  sessions.watch(
    () => true,
    () => {},
  )

  let answer
  const offer = { sessionId: 'session', id: 'parley-1', blocks: ['hi'], source: { form: 'user' }, entry: 'followup' }
  sessions.host.offer(offer).then((found) => (answer = found))
  return { append, idle, place: () => drained().then(() => answer?.place) }
}

test('the offer is answered as logged, and only once the log is flushed', async () => {
  const flushed = Promise.withResolvers()
  const { append, place } = offered({ flush: () => flushed.promise })
  assert.equal(await place(), undefined)
  append('user/message', { id: 'parley-1' })
  assert.equal(await place(), undefined)
  flushed.resolve(true)
  assert.equal(await place(), 'logged')
})

test('a flush that fails leaves the message unsettled, and is no refusal', async () => {
  const { append, place } = offered({ flush: async () => false })
  await place()
  append('user/message', { id: 'parley-1' })
  assert.equal(await place(), 'entering')
})

test('a turn that ends, is cancelled or goes on without the message answers as absent', async () => {
  for (const happen of [
    ({ append }) => append('turn/end'),
    ({ idle }) => idle(),
    ({ append }) => (append('step/start'), append('user/message', { id: 'other' })),
  ]) {
    const dsh = offered()
    await dsh.place()
    happen(dsh)
    assert.equal(await dsh.place(), 'absent')
  }
})

test('a message that stays in the queue is answered at once, so that it can be taken back', async () => {
  assert.equal(await offered({ claims: false }).place(), 'queued')
})
