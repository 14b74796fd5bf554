// The contract for hosts that offer approvals and questions as waterfalls, with no browser channel to join.
import assert from 'node:assert/strict'
import { test } from 'node:test'
import { Requests } from '../../lib/matrix/requests.js'

test('the first of the room and the next listener answers', async () => {
  const [listeners, opened, resolved] = [new Map(), [], []]
  const agent = { ctx: { on: (name, listener) => listeners.set(name, listener) }, session: { events: [] } }
  const requests = new Requests({ get: () => undefined })
  Array.from(
    requests.watch(agent, {
      openRequest: (request) => opened.push(request),
      resolveRequest: (_, how) => resolved.push(how),
    }),
  )
  const silence = () => new Promise(() => {})
  const respond = (answer) => requests.respond({ requestId: opened.at(-1).id, answer })

  listeners.get('tools/pre-execute')({ name: 'bash', callId: 'c', arguments: { command: 'ls' } }, () => {})
  const approval = listeners.get('approval/request')({ toolName: 'bash', callId: 'c' }, silence)
  assert.equal(opened[0].arguments, '{"command":"ls"}')
  assert.deepEqual([await respond({ kind: 'approve' }), await approval], [true, 'allowed-once'])

  const answers = [{ id: 'q', selected: [], custom: 'tea' }]
  const question = listeners.get('user-questions/request')({ questions: [{ id: 'q', question: '?' }] }, silence)
  await respond({ kind: 'replies', answers })
  assert.deepEqual(await question, { answers })

  assert.equal(await listeners.get('approval/request')({ toolName: 'bash' }, async () => 'rejected'), 'rejected')
  assert.equal(await respond({ kind: 'approve' }), false)
  assert.deepEqual(resolved, ['approved', 'answered', 'rejected'])
})
