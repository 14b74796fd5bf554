import { readFileSync } from 'node:fs'
import { createServer } from 'node:http'
import { connect } from 'node:net'
import { join } from 'node:path'
import { listen } from './loopback.mjs'
import { run, scratch } from './process.mjs'

/** A new private CA, and a certificate from it for 127.0.0.1. */
export async function privateCa() {
  const cwd = scratch('ca')
  const issue = (name, ...options) => {
    const common = `req -x509 -newkey rsa:2048 -nodes -days 2 -subj /CN=${name} -keyout ${name}.key -out ${name}.pem`
    return run('openssl', [...common.split(' '), ...options], { cwd })
  }
  await issue('ca')
  const extensions = [
    'basicConstraints=critical,CA:FALSE',
    'subjectAltName=IP:127.0.0.1,IP:127.0.0.2',
    'extendedKeyUsage=serverAuth',
  ]
  await issue('server', '-CA', 'ca.pem', '-CAkey', 'ca.key', ...extensions.flatMap((line) => ['-addext', line]))
  const read = (name) => readFileSync(join(cwd, name))
  return { caFile: join(cwd, 'ca.pem'), tls: { key: read('server.key'), cert: read('server.pem') } }
}

/** A server for HTTPS_PROXY. It records what is asked for, and connects only to the loopback port `to`. */
export async function startTunnel() {
  const server = createServer().on('connect', (request, client) => {
    tunnel.asked.push(request.url)
    const upstream = connect(tunnel.to, '127.0.0.1', () => {
      client.write('HTTP/1.1 200 Connection Established\r\n\r\n')
      client.pipe(upstream).pipe(client)
    })
    const end = () => [client, upstream].forEach((socket) => socket.destroy())
    for (const socket of [client, upstream]) socket.on('error', end).on('close', end)
  })
  const { port, close } = await listen(server)
  const tunnel = { url: `http://127.0.0.1:${port}`, asked: [], to: port, close }
  return tunnel
}
