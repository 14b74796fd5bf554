// What a start costs the homeserver, on one in memory and a host that stands in for DSH.
import assert from 'node:assert/strict'
import { test } from 'node:test'
import { roomIdOf, startHomeserver, USER } from '../../bench/scale/homeserver.mjs'
import { startBridge } from '../../bench/stand-in.mjs'
import { scratch } from '../../harness/process.mjs'
import { isSync, startProxy } from '../../harness/proxy.mjs'
import { until } from '../../harness/until.mjs'
import { addon } from '../released/addon.mjs'

test('a new device in many quiet encrypted rooms makes no request for each', async (t) => {
  const roomIds = Array.from({ length: 40 }, (_, index) => roomIdOf(index))
  const server = await startHomeserver({ rooms: roomIds.length, encrypted: true })
  const proxy = await startProxy(server.url)
  for (const room of roomIds.keys()) server.say(room, 'A day ago.')
  const age = ({ timeline }) => timeline.events.forEach((event) => (event.unsigned = { age: 86_400_000 }))
  proxy.hook = (exchange) => isSync(exchange) && exchange.rewrite(({ rooms }) => Object.values(rooms.join).forEach(age))
  const bridge = startBridge(addon, { home: scratch('home'), url: proxy.url, userId: USER, token: 'token', roomIds })
  t.after(() => bridge.stop().then(proxy.close).then(server.close))

  const bound = async () => (await bridge.readiness()).rooms.filter(({ state }) => state === 'bound')
  await until(async () => (await bound()).length === roomIds.length)
  const paths = proxy.requests.filter((exchange) => !isSync(exchange)).map(({ path }) => path)
  assert.ok(paths.length < roomIds.length, paths.join('\n'))
})
