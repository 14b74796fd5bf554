// Messages that come one by one, in a plain or an encrypted room. Every run has its own users and room.
import { setTimeout as sleep } from 'node:timers/promises'
import { Element } from '../../../harness/element.mjs'
import { mentioning, User } from '../../../harness/matrix.mjs'
import { stamped } from '../stamp.mjs'
import { alternate, trial } from '../trial.mjs'

const COUNT = 300
/** Lets a client finish with one message, so that none saves work by reading two at once. */
const PAUSE = 10
const SETTLE = 500

async function converse({ url }, client, encrypted) {
  const [bot, user] = await Promise.all([User.register(url, 'Wren'), User.register(url, 'Ada')])
  const person = encrypted ? await Element.start(user) : user
  const roomId = await person.createRoom([bot])
  if (encrypted) await person.encrypt(roomId)
  const subject = client === 'floor' ? 'floor' : 'live'
  return trial(subject, { ...bot, roomId, client, encrypted, count: COUNT }, async ({ deviceId }) => {
    if (encrypted) await person.learnDevice(bot.userId, deviceId)
    await sleep(SETTLE)
    await person.say(roomId, 'Hello.', mentioning(bot))
    for (let index = 0; index < COUNT; index++) {
      await sleep(PAUSE)
      await person.say(roomId, stamped(index), mentioning(bot))
    }
  }).finally(Element.stopAll)
}

const group =
  (clients, encrypted) =>
  async ({ synapse, repeats }) => {
    const server = await synapse()
    return alternate(
      repeats,
      Object.fromEntries(clients.map((name) => [name, () => converse(server, name, encrypted)])),
    )
  }

export const plain = group(['parley', 'sdk', 'bare', 'floor'], false)
export const encrypted = group(['parley', 'sdk'], true)
