// Passes a room's message, an encrypted send and crosstalk mail through the library that is given, on a stand-in for DSH.
import assert from 'node:assert/strict'
import { mkdtempSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { ROOM, startHomeserver, USER } from '../../bench/scale/homeserver.mjs'
import { sendMail, startBridge, startCrosstalk } from '../../bench/stand-in.mjs'
import { until } from '../../harness/until.mjs'

const loaded = { exports: {} }
process.dlopen(loaded, process.argv[2])
const addon = loaded.exports
const folder = mkdtempSync(join(tmpdir(), 'dsh-parley-'))
const offers = []
const take = (text) => offers.push(text)
const offered = (words) => until(() => offers.some((text) => text.includes(words)), `"${words}"`, 120_000)

async function inRoom(encrypted, work) {
  const server = await startHomeserver({ encrypted })
  const bridge = startBridge(
    addon,
    { home: join(folder, String(encrypted)), url: server.url, userId: USER, roomId: ROOM, token: 'token' },
    take,
  )
  await until(async () => (await bridge.readiness()).state === 'bound', 'the bridge to connect', 120_000)
  await work(server, bridge)
  await bridge.stop()
}

await inRoom(false, (server) => (server.say(0, 'From the room.'), offered('From the room.')))
await inRoom(true, async (server, bridge) => {
  await bridge.callTool(
    { name: 'matrix_send_message', sessionId: 'session', callId: 'call', arguments: { body: 'To the room.' } },
    new addon.Cancellation(),
  )
  assert.equal((await until(() => server.sent[0])).algorithm, 'm.megolm.v1.aes-sha2')
})

const node = startCrosstalk(addon, { home: folder, peers: 2 }, take)
const { name } = await until(async () => (await node.peers()).length === 2 && (await node.peers())[1])
await sendMail(addon, node, name, 'From a peer.')
await offered('From a peer.')
await node.stop()

rmSync(folder, { recursive: true })
console.log(`On ${process.platform}-${process.arch}: a room's message, an encrypted send and mail have passed.`)
process.exit()
