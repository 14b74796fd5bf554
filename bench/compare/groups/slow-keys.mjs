// Real DSH: an answer in one encrypted room, while an answer in another waits for a new member's keys.
import { setTimeout as sleep } from 'node:timers/promises'
import { Bridge } from '../../../harness/bridge.mjs'
import { Dsh } from '../../../harness/dsh.mjs'
import { Element } from '../../../harness/element.mjs'
import { User } from '../../../harness/matrix.mjs'
import { startModel } from '../../../harness/model.mjs'
import { isSend, startProxy } from '../../../harness/proxy.mjs'
import { echo, Room } from '../../../harness/rooms.mjs'
import { until } from '../../../harness/until.mjs'
import { median } from '../statistics.mjs'
import { alternate } from '../trial.mjs'

/** They all fall within the six seconds for which the other room waits. */
const ANSWERS = 7
const PAUSE = 200

async function answerTimes(bridge, direct, hangs) {
  const { person, proxy, model } = bridge
  const [other, member] = [await Room.served(bridge), await User.register(person.url, 'Bo')]
  const keys = Promise.withResolvers()
  const asksForKeys = ({ path, body }) => path.endsWith('/keys/query') && body.includes(member.userId)
  let sent
  proxy.hook = (exchange) => {
    if (isSend(exchange) && exchange.path.includes(direct.id)) sent?.resolve(performance.now())
    return hangs && asksForKeys(exchange) && keys.promise
  }
  await person.inRoom('POST', other.id, '/invite', { user_id: member.userId })
  const word = await other.pose()
  await until(() => proxy.requests.some(asksForKeys) && model.requests.some(({ prompt }) => prompt.includes(word)))
  const times = []
  while (times.length < ANSWERS) {
    await sleep(PAUSE)
    sent = Promise.withResolvers()
    const asked = performance.now()
    await direct.pose()
    times.push((await sent.promise) - asked)
  }
  keys.resolve()
  await other.next(new RegExp(`^re ${word}$`))
  return { delay: median(times) }
}

export async function slowKeys({ synapse, repeats }) {
  const [model, server] = [await startModel(), await synapse()]
  const [host, proxy] = [await Dsh.create({ model }), await startProxy(server.url)]
  const bridge = await Bridge.prepare({ dsh: await host.start(), synapse: server, proxy, encrypted: true })
  model.handler = echo
  await bridge.person.crossSign()
  bridge.deviceId = (await bridge.connect({ roomId: '', owners: [bridge.person.userId] })).device.id
  const direct = await Room.served(bridge)
  await direct.ask()
  const runs = await alternate(repeats, {
    hanging: () => answerTimes(bridge, direct, true),
    quiet: () => answerTimes(bridge, direct, false),
  })
  Element.stopAll()
  await host.stop()
  await Promise.all([proxy.close(), model.close()])
  return runs
}
