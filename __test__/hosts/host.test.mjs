// Contracts for the DSH releases that cannot be run here: each shape of host that plugin/host.ts probes for.
import assert from 'node:assert/strict'
import { test } from 'node:test'
import * as host from '../../lib/host.js'
import { until } from '../../harness/until.mjs'

const context = (services) => ({ get: (name) => services[name] })
const unsupported = (error) =>
  error instanceof host.UnsupportedHost && /not one that dsh-parley understands/.test(error.message)

test('volatile settings are declared and read where settings cannot be registered', async () => {
  const field = (volatile) => ({
    any: () => ({ default: (value) => (volatile ? { volatile: () => ({ value }) } : {}) }),
    object: (keys) => keys,
  })
  const config = (schemas) =>
    host.volatileConfig(
      async () => ({ default: schemas }),
      () => ({ roomId: '' }),
    )
  assert.deepEqual(await config(field(true)), { roomId: { value: '' } })
  assert.equal(await config(field(false)), undefined)

  let roomId = '!one'
  const saved = host.registerSettings(
    context({ settings: {} }),
    'ns',
    { roomId: '' },
    { roomId: { get: () => roomId } },
  )
  roomId = '!two'
  assert.deepEqual(saved(), { roomId: '!two' })
  assert.throws(
    () => host.registerSettings(context({ settings: {} }), 'ns', { roomId: '' }, { roomId: '!plain' }),
    unsupported,
  )
})

test('RPC goes over fetch routes where they exist, and over a loopback channel otherwise', async () => {
  const endpoints = { echo: (payload) => payload, fail: () => Promise.reject(new Error('no')) }
  const routes = new Map()
  const register = (route) => (routes.set(route.path, route), () => routes.delete(route.path))
  const dispose = host.serveRpc(
    context({ connection: { fetch: { register }, rpc: { handle: assert.fail } } }),
    'chan',
    endpoints,
  )
  const post = async (path) =>
    (
      await routes
        .get(path)
        .fetch(new Request('http://localhost', { method: 'POST', body: '{"rpcId":"r","payload":7}' }))
    ).json()
  assert.deepEqual(await post('/api/chan/echo'), {
    type: 'server-response',
    rpcId: 'r',
    result: { ok: true, value: 7 },
  })
  assert.deepEqual((await post('/api/chan/fail')).result, {
    ok: false,
    error: { code: 'internal', message: 'no', details: {} },
  })
  await dispose()
  assert.equal(routes.size, 0)

  const [channel, handler, options] = host.serveRpc(
    context({ connection: { rpc: { handle: (...args) => args } } }),
    'chan',
    endpoints,
  )
  assert.deepEqual(
    [channel, options, await handler('echo', 7)],
    ['/chan', { authority: 'loopback' }, { ok: true, value: 7 }],
  )
  assert.equal((await handler('constructor')).ok, false)
  assert.throws(() => host.serveRpc(context({ connection: {} }), 'chan', endpoints), unsupported)
})

test('a log is read live, by observation or from persistence', async () => {
  const [header, events] = [{ id: 's' }, [{ type: 'turn/start' }]]
  let released = false
  const observeSession = async () => ({ header, events, [Symbol.dispose]: () => (released = true) })
  for (const services of [
    { agents: { get: () => ({ session: { header, events } }) } },
    { agents: { get: () => ({ session: { header, snapshotEvents: () => events } }) } },
    { sessionQuery: { observeSession }, sessionPersistence: { inspect: assert.fail } },
    { sessionQuery: {}, sessionPersistence: { inspect: async () => ({ meta: header, events }) } },
  ]) {
    assert.deepEqual(await host.readLog(context(services), 's'), { header, events })
  }
  assert.ok(released)

  const failing = (error) => context({ sessionQuery: { observeSession: () => Promise.reject(error) } })
  assert.equal(await host.readLog(failing({ code: 'SESSION_QUERY_SESSION_NOT_FOUND' }), 's'), undefined)
  await assert.rejects(host.readLog(failing(new Error('damaged')), 's'), /damaged/)
  await assert.rejects(host.readLog(context({}), 's'), unsupported)
})

test('a cold conversation is woken by the session controller or by the lookup', async () => {
  const agent = { id: 's' }
  const controlled = (answer) => context({ sessionController: { resolveAgent: async () => answer } })
  assert.equal(await host.resolveAgent(controlled({ agent }), 's'), agent)
  await assert.rejects(host.resolveAgent(controlled({ error: { code: 'session/writer-held' } }), 's'), /writer-held/)
  assert.equal(
    await host.resolveAgent(
      context({ typert: { lookups: new Map([['agent', { resolve: async () => agent }]]) } }),
      's',
    ),
    agent,
  )
  await assert.rejects(host.resolveAgent(context({}), 's'), unsupported)
})

test('a notice is spelled as its log format wants', () => {
  const source = (version) =>
    host.messageSource({ form: 'notice', plugin: 'crosstalk', summary: 's' }, { header: { version } })
  for (const version of [0, 3])
    assert.deepEqual(source(version), { kind: 'plugin', plugin: 'crosstalk', form: 'notice', summary: 's' })
  assert.deepEqual(source(4), { kind: 'plugin:crosstalk', form: 'notice', summary: 's' })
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
