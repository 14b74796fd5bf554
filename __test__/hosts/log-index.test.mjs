// The index of an awake conversation, against a stand-in that counts how often its log is copied.
import assert from 'node:assert/strict'
import { test } from 'node:test'
import { LogIndexes } from '../../lib/log-index.js'

function conversation() {
  const [log, indexes] = [[], new LogIndexes()]
  const session = { seq: 0, copies: 0, snapshotEvents: () => (session.copies++, [...log]) }
  const unheard = (type, data = {}) => log.at(log.push({ type, data, seq: session.seq++ }) - 1)
  const report = (event) => indexes.note(session, event)
  const append = (type, data) => report(unheard(type, data))
  return { session, unheard, report, append, index: () => indexes.of(session) }
}

test('a log is copied once, however many messages follow', () => {
  const { session, append, index } = conversation()
  append('user/message', { id: 'first' })
  assert.ok(index().ids.has('first'))
  append('turn/start')
  assert.equal(index().boundary, 'turn/start')
  append('user/message', { id: 'second' })
  assert.ok(index().ids.has('second'))
  assert.equal(session.copies, 1)
})

test('an event that was not reported is found in the log, in its order', () => {
  const { unheard, append, index } = conversation()
  index()
  unheard('user/message', { id: 'missed' })
  unheard('step/start')
  append('turn/end')
  assert.ok(index().ids.has('missed'))
  assert.equal(index().boundary, 'turn/end')
})

test('an event that was read before it was reported counts once', () => {
  const { unheard, report, append, index } = conversation()
  const early = unheard('turn/start')
  index()
  report(early)
  append('user/message', { id: 'next' })
  assert.ok(index().ids.has('next'))
})
