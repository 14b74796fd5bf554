import { once } from 'node:events'
import { createServer } from 'node:net'

/** Binds a server to loopback. `close` also ends open connections, such as a long poll. */
export async function listen(server, port = 0) {
  const sockets = new Set()
  server.on('connection', (socket) => {
    sockets.add(socket)
    socket.on('close', () => sockets.delete(socket))
  })
  await once(server.listen(port, '127.0.0.1'), 'listening')
  return {
    port: server.address().port,
    async close() {
      const closed = new Promise((resolve) => server.close(resolve))
      for (const socket of sockets) socket.destroy()
      await closed
    },
  }
}

export async function freePort() {
  const { port, close } = await listen(createServer())
  await close()
  return port
}
