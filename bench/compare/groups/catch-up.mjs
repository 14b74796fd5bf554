// A restart after 10,000 mentions were missed. The room is filled once, and every run starts from before that.
import { cpSync } from 'node:fs'
import { mentioning, User } from '../../../harness/matrix.mjs'
import { scratch } from '../../../harness/process.mjs'
import { stamped } from '../stamp.mjs'
import { alternate, trial } from '../trial.mjs'

const COUNT = 10_000
const SENDERS = 8

export async function catchUp({ synapse, repeats }) {
  const { url } = await synapse()
  const [bot, person] = await Promise.all([User.register(url, 'Wren'), User.register(url, 'Ada')])
  const roomId = await person.createRoom([bot])
  const before = scratch('home')
  await trial('catch-up', { ...bot, roomId, client: 'parley', home: before })
  const { next_batch: since } = await bot.request('GET', '/sync')

  let next = 0
  const fill = async () => {
    while (next < COUNT) await person.say(roomId, stamped(next++), mentioning(bot))
  }
  await Promise.all(Array.from({ length: SENDERS }, fill))

  const read = (client) => () => {
    const home = scratch('home')
    cpSync(before, home, { recursive: true })
    return trial('catch-up', { ...bot, roomId, client, home, since, count: COUNT })
  }
  // Otherwise the first subject would pay for filling Synapse's caches.
  await read('bare')()
  return alternate(repeats, { parley: read('parley'), bare: read('bare') })
}
