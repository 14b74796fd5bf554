// Two more conversations in the same DSH, one of which asks the other a question.
import { Peer } from '../../../harness/peers.mjs'
import { until } from '../../../harness/until.mjs'
import { entry } from './transcript.mjs'

export async function showCrosstalk(dsh) {
  console.log('\nFirst, crosstalk: one conversation asks another.\n')
  const [planner, worker] = [await Peer.join(dsh, 'planner'), await Peer.join(dsh, 'worker')]
  await planner.prompt(`Ask the session ${worker.name} with send_message: what is seven times six?`)
  for (const peer of [worker, planner]) {
    const { text } = await until(async () => (await peer.mail())[0], `a message to ${peer.name}`, 120_000)
    console.log(entry('magenta', `${peer.name} was given`, text))
  }
  if (!/42|forty.two/i.test((await planner.bodies())[0])) throw new Error(`${worker.name} did not answer the question.`)
}
