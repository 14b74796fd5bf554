// A loopback proxy that puts faults between a client and the test's homeserver.
import http from 'node:http'
import https from 'node:https'
import { buffer } from 'node:stream/consumers'
import { listen } from './loopback.mjs'

export const isSync = ({ path }) => path.endsWith('/sync')
export const isSend = ({ method, path }) => method === 'PUT' && path.includes('/send/')
export const isUpload = ({ path }) => path.includes('/media/') && path.includes('/upload')

class Exchange {
  #response
  #target
  #gone = new AbortController()
  /** False once it is answered or the client has hung up. */
  open = true

  constructor(incoming, body, response, target) {
    const { pathname, searchParams } = new URL(incoming.url, target)
    Object.assign(this, { method: incoming.method, url: incoming.url, headers: incoming.headers, body })
    Object.assign(this, { path: decodeURIComponent(pathname), query: searchParams })
    this.#response = response
    this.#target = new URL(target)
    response.on('close', () => {
      this.open = false
      this.#gone.abort()
    })
  }

  /** Asks the homeserver and returns its `{status, headers, body}`, without telling the client. */
  forward() {
    const { hostname, port } = this.#target
    const headers = { ...this.headers, 'accept-encoding': 'identity' }
    const options = { hostname, port, path: this.url, method: this.method, headers, signal: this.#gone.signal }
    return new Promise((resolve, reject) => {
      const read = (reply) =>
        buffer(reply).then((body) => resolve({ status: reply.statusCode, headers: reply.headers, body }), reject)
      http
        .request({ ...options, agent: false }, read)
        .on('error', reject)
        .end(this.body)
    })
  }

  /** `body` is bytes, text, or a value to send as JSON. With `cut`, the connection breaks halfway through it. */
  respond({ status = 200, headers = {}, body = {} }, { cut = false } = {}) {
    const bytes = Buffer.from(Buffer.isBuffer(body) || typeof body === 'string' ? body : JSON.stringify(body))
    const head = { 'content-type': 'application/json', ...headers, 'content-length': bytes.length }
    delete head['transfer-encoding']
    delete head.connection
    this.#response.writeHead(status, head)
    if (cut) this.#response.write(bytes.subarray(0, bytes.length >> 1), () => this.drop())
    else this.#response.end(bytes)
  }

  /** Forwards, and lets `edit` change the JSON answer in place. */
  async rewrite(edit) {
    const reply = await this.forward()
    const body = JSON.parse(reply.body)
    await edit(body)
    this.respond({ ...reply, body })
  }

  drop() {
    this.#response.destroy()
  }

  get settled() {
    return this.#response.headersSent || this.#response.destroyed
  }
}

/**
 * Set `hook = async (exchange) => …` to step in. A request that the hook neither answers nor drops is passed on
 * when the hook returns, so awaiting in it is a delay. With `tls: {key, cert}` the proxy speaks HTTPS.
 */
export async function startProxy(target, { tls } = {}) {
  async function handle(incoming, response) {
    try {
      const exchange = new Exchange(incoming, await buffer(incoming), response, target)
      proxy.requests.push(exchange)
      await proxy.hook?.(exchange)
      if (!exchange.settled) exchange.respond(await exchange.forward())
    } catch (error) {
      response.destroy()
      // Network errors have a code, and are passed on as a reset. Anything else is a mistake in a hook.
      if (!error.code || error.code === 'ERR_ASSERTION') throw error
    }
  }

  const open = (port) => listen(tls ? https.createServer(tls, handle) : http.createServer(handle), port)
  let listener = await open()
  const { port } = listener
  const proxy = {
    port,
    url: `${tls ? 'https' : 'http'}://127.0.0.1:${port}`,
    requests: [],
    hook: undefined,
    /** Resets the requests in flight, so that a new hook need not wait for a long poll to end. */
    dropOpen() {
      for (const exchange of proxy.requests) if (exchange.open) exchange.drop()
    },
    /** Refuses connections until `reopen`. */
    close: () => listener.close(),
    async reopen() {
      listener = await open(port)
    },
  }
  return proxy
}
