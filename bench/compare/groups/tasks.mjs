// Real DSH: from `!task` to the model's first request, against a bare clone and a plain turn.
import { mkdtempSync, readdirSync, rmSync } from 'node:fs'
import { join } from 'node:path'
import { Bridge } from '../../../harness/bridge.mjs'
import { Dsh } from '../../../harness/dsh.mjs'
import { inThread } from '../../../harness/matrix.mjs'
import { startModel } from '../../../harness/model.mjs'
import { makeRepository } from '../../../harness/repository.mjs'
import { Room } from '../../../harness/rooms.mjs'
import { until } from '../../../harness/until.mjs'
import { alternate } from '../trial.mjs'

const FILES = 10_000

export async function tasks({ synapse, repeats }) {
  const model = await startModel()
  const host = await (await Dsh.create({ model })).start()
  const bridge = await Bridge.prepare({ dsh: host, synapse: await synapse() })
  const file = (_, at) => [`folder-${at % 100}/file-${at}.txt`, `Line ${at}\n`.repeat(200)]
  const git = makeRepository(bridge.workspace.path, Object.fromEntries(Array.from({ length: FILES }, file)))
  git('gc', '--quiet')
  await bridge.connect({ roomId: '', owners: [bridge.person.userId] })
  const room = new Room(bridge, bridge.roomId)
  const ask = async (text) => {
    let delay
    const began = performance.now()
    model.handler = () => ((delay ??= performance.now() - began), 'Done.')
    const eventId = await room.say(text)
    await room.next(/Done\.$/)
    return { delay, eventId }
  }
  await ask('Warm up.')
  const runs = await alternate(repeats, {
    async task() {
      const { delay, eventId } = await ask('!task Go on.')
      await room.command('!drop', /has ended/, inThread(eventId))
      await until(() => readdirSync(join(host.home, 'dsh-matrix/tasks')).length === 1)
      return { delay }
    },
    async bare() {
      const [folder, began] = [mkdtempSync(join(host.home, 'clone-')), performance.now()]
      git('clone', '--quiet', '--no-hardlinks', '.', folder)
      const delay = performance.now() - began + (await ask('Go on.')).delay
      rmSync(folder, { recursive: true })
      return { delay }
    },
  })
  await host.stop()
  await model.close()
  return runs
}
