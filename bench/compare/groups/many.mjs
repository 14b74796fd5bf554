// A hundred encrypted rooms on Synapse. The rooms are made once, and every run is a new device in them. Ours then starts again.
import { setTimeout as sleep } from 'node:timers/promises'
import { Element } from '../../../harness/element.mjs'
import { ENCRYPTED, mentioning, User } from '../../../harness/matrix.mjs'
import { scratch } from '../../../harness/process.mjs'
import { until } from '../../../harness/until.mjs'
import { stamped } from '../stamp.mjs'
import { alternate, trial } from '../trial.mjs'

const ROOMS = 100
const COUNT = 300
const PAUSE = 10

export async function many({ synapse, repeats }) {
  const { url } = await synapse()
  const [bot, user] = await Promise.all([User.register(url, 'Wren'), User.register(url, 'Ada')])
  const roomIds = []
  while (roomIds.length < ROOMS) roomIds.push(await user.createRoom([bot], ENCRYPTED))
  const person = await Element.start(user)

  const restart = []
  const converse = (client) => async () => {
    const device = await bot.newDevice()
    const job = { ...device, home: scratch('home'), roomIds, client, encrypted: true, count: COUNT }
    const figures = await trial('live', job, async () => {
      await until(() => device.deviceKeys())
      await person.learnDevice(bot.userId, device.deviceId)
      for (const roomId of roomIds) await person.say(roomId, 'Hello.', mentioning(bot))
      for (let index = 0; index < COUNT; index++) {
        await sleep(PAUSE)
        await person.say(roomIds[index % ROOMS], stamped(index), mentioning(bot))
      }
    })
    if (client === 'parley') restart.push(await trial('start', job))
    await device.request('POST', '/logout', {})
    // A new device cannot read the last message of an earlier run, and must not be charged for trying.
    for (const roomId of roomIds) await user.send(roomId, {}, 'bench.end')
    return figures
  }
  const runs = await alternate(repeats, { parley: converse('parley'), sdk: converse('sdk') }).finally(Element.stopAll)
  return { ...runs, restart }
}
