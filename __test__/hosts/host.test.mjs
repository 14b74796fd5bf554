// What plugin/host.ts does in cases that no real host can be made to show.
import assert from 'node:assert/strict'
import { test } from 'node:test'
import * as host from '../../lib/host.js'
import { until } from '../../harness/until.mjs'

const context = (services) => ({ get: (name) => services[name] })
const unsupported = (error) =>
  error instanceof host.UnsupportedHost && /does not understand this release/.test(error.message)

test('a host of an unknown shape is named as such', async () => {
  const plain = { roomId: '!plain' }
  assert.throws(() => host.registerSettings(context({ settings: {} }), 'ns', { roomId: '' }, plain), unsupported)
  assert.throws(() => host.serveRpc(context({ connection: {} }), 'chan', {}), unsupported)
  await assert.rejects(host.readLog(context({}), 's'), unsupported)
  await assert.rejects(host.resolveAgent(context({}), 's'), unsupported)
})

test('a failing or unknown endpoint gives an error result, and routes go with their row', async () => {
  const endpoints = { fail: () => Promise.reject(new Error('no')) }
  const routes = new Map()
  const register = (route) => (routes.set(route.path, route), () => routes.delete(route.path))
  const dispose = host.serveRpc(context({ connection: { fetch: { register } } }), 'chan', endpoints)
  const response = await routes
    .get('/api/chan/fail')
    .fetch(new Request('http://localhost', { method: 'POST', body: '{}' }))
  assert.deepEqual((await response.json()).result, {
    ok: false,
    error: { code: 'internal', message: 'no', details: {} },
  })
  await dispose()
  assert.equal(routes.size, 0)

  const [, handler, options] = host.serveRpc(
    context({ connection: { rpc: { handle: (...args) => args } } }),
    'chan',
    endpoints,
  )
  assert.deepEqual([options, (await handler('constructor')).ok], [{ authority: 'loopback' }, false])
})

test('an observed log is released, and a damaged one is not taken for a missing one', async () => {
  let released = false
  const observing = (observeSession) => context({ sessionQuery: { observeSession } })
  await host.readLog(
    observing(async () => ({ [Symbol.dispose]: () => (released = true) })),
    's',
  )
  assert.ok(released)
  const failing = (error) => observing(() => Promise.reject(error))
  assert.equal(await host.readLog(failing({ code: 'SESSION_QUERY_SESSION_NOT_FOUND' }), 's'), undefined)
  await assert.rejects(host.readLog(failing(new Error('damaged')), 's'), /damaged/)
})

test('a conversation that cannot be woken says why', async () => {
  const sessionController = { resolveAgent: async () => ({ error: { code: 'session/writer-held' } }) }
  await assert.rejects(host.resolveAgent(context({ sessionController }), 's'), /writer-held/)
})

test("a shadow carries the stock tool's hidden marks", () => {
  const mark = Symbol.for('dsh.subagent.adjacentAgentSendMessageTool')
  const shadow = host.markAsShadow({}, Object.defineProperty({}, mark, { value: true }))
  assert.deepEqual([shadow[mark], Object.keys(shadow)], [true, []])
})

test('a host that lacks a service is told so, and nothing is thrown', async (t) => {
  const printed = t.mock.method(console, 'error', () => {})
  host.whenAvailable({ ...context({ agents: {} }), inject() {} }, ['agents', 'tools'], assert.fail)
  await until(() => printed.mock.callCount())
  assert.match(printed.mock.calls[0].arguments[0], /has no tools service/)
})
