// The agent writes in the room. What its tool reported must match the room's history.
import { callTools, toolResults } from '../agent.mjs'

function promiseOf(result) {
  if (result?.isError) return 'never'
  return result?.text.includes('"sent":true') ? 'once' : 'at-most-once'
}

function start(world) {
  const { conversation, bot } = world.bridge
  const ids = []
  return {
    async send(count) {
      const fresh = Array.from({ length: count }, (_, index) => `send-${ids.length + index}`)
      ids.push(...fresh)
      // While the connection is down every send is refused at once, which proves little.
      await world.ready()
      await callTools(
        conversation,
        fresh.map((id) => ({ id, name: 'matrix_send_message', args: { body: id } })),
      )
    },
    drain: () => world.ready('sendsPending'),
    async audit() {
      const results = await toolResults(conversation)
      const events = (await world.roomHistory()).filter(({ sender }) => sender === bot.userId)
      return {
        sent: ids.map((id) => ({ id, promise: promiseOf(results.get(id)), note: results.get(id)?.text })),
        arrived: events.map(({ content, event_id }) => ({ id: content.body ?? `unreadable ${event_id}` })),
      }
    },
  }
}

export const agentSends = { name: 'agent to room', share: 18, start }
