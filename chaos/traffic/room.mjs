// A person writes in the room. What the room's history holds must be in the conversation's log.
import { until } from '../../harness/until.mjs'
import { PATIENCE_MS, untilPrompted } from '../agent.mjs'

async function start(world) {
  const { bridge } = world
  const random = world.random('room')
  let count = 0
  // A retry may put a text in the room twice. Those are two events, and both must arrive.
  const insist = (say) => until(() => say().catch(() => false), 'Synapse to take a message', PATIENCE_MS)
  return {
    async send(more) {
      for (const end = count + more; count < end; count++) {
        const kind = random.below(5) ? 'mention' : 'say'
        await insist(() => bridge[kind](`${kind} ${count}`))
      }
    },
    async drain() {
      await untilPrompted(bridge.model, 'mention last', () => insist(() => bridge.mention('mention last')))
      await world.ready('waiting', 'undecrypted')
    },
    async audit() {
      const envelopes = await bridge.envelopes()
      const records = envelopes.flatMap(({ records }) => records)
      const arrived = records.map(({ eventId, attributes }) => ({ id: eventId, late: attributes.late === 'true' }))
      const ids = new Set(arrived.map(({ id }) => id))
      // Context may give way, but only as many messages as the envelopes own up to.
      let omitted = envelopes.reduce((sum, envelope) => sum + envelope.omitted, 0)
      const gaveWay = ({ event_id, content }) => content.body?.startsWith('say') && !ids.has(event_id) && omitted-- > 0
      const written = (await world.roomHistory()).filter(({ sender }) => sender === bridge.person.userId)
      const sent = written.map((event) => ({
        id: event.event_id,
        promise: gaveWay(event) ? 'at-most-once' : 'once',
        note: event.content.body,
      }))
      return { sent, arrived }
    },
  }
}

export const roomMessages = { name: 'room to agent', share: 70, start }
