// Private certificate authorities and HTTP proxies, which are set through DSH's environment.
import assert from 'node:assert/strict'
import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { test } from 'node:test'
import { bound, prepared } from '../../harness/fixture.mjs'
import { freePort } from '../../harness/loopback.mjs'
import { privateCa, startTunnel } from '../../harness/tls.mjs'

const { caFile, tls } = await privateCa()

test('a private CA is refused by name until the system store has it', async (t) => {
  const bridge = await prepared(t, { tls, dsh: {} })
  await bridge.connect({}, { state: 'connecting', detail: 'certificate-untrusted' })
  assert.deepEqual(bridge.proxy.requests, [])

  // Only Linux lets a process choose its system store.
  if (process.platform !== 'linux') return
  bridge.dsh.env.SSL_CERT_FILE = caFile
  await bridge.restart()
})

test('NODE_EXTRA_CA_CERTS, HTTPS_PROXY and NO_PROXY are obeyed', async (t) => {
  const tunnel = await startTunnel()
  t.after(() => tunnel.close())
  const env = { NODE_EXTRA_CA_CERTS: caFile, HTTPS_PROXY: tunnel.url }
  const bridge = await prepared(t, { tls, dsh: { env } })
  tunnel.to = bridge.proxy.port

  // Nothing listens at this address, so sync and media can only work through the tunnel.
  // It is not 127.0.0.1, which DSH adds to NO_PROXY from 0.1.5.
  const address = `127.0.0.2:${await freePort()}`
  await bridge.connect({ homeserverUrl: `https://${address}` })
  await bridge.delivered(await bridge.mention('through the tunnel'))
  writeFileSync(join(bridge.workspace.path, 'note.txt'), 'note')
  await bridge.send('matrix_send_file', { path: 'note.txt' })
  assert.deepEqual(new Set(tunnel.asked), new Set([address]))

  await bridge.dsh.stop()
  tunnel.asked = []
  await bound(t, { tls, dsh: { env: { ...env, NO_PROXY: '127.0.0.1' } } })
  assert.deepEqual(tunnel.asked, [])
})

test('a redirect from HTTPS to plain HTTP is not followed', async (t) => {
  const bridge = await prepared(t, { tls, dsh: { env: { NODE_EXTRA_CA_CERTS: caFile } } })
  bridge.proxy.hook = (exchange) =>
    exchange.respond({ status: 307, headers: { location: bridge.synapse.url + exchange.url } })
  await bridge.connect({ password: bridge.bot.password }, { state: 'connecting', detail: 'not-a-homeserver' })
})
