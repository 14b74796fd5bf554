// Shows both sides of the bridge: what the conversation is given and does, and what appears in the room.
import { styleText } from 'node:util'
import { resultOf, textOf } from '../../../harness/conversation.mjs'

// Room members and the model must not be able to steer the terminal.
const printable = (text) => String(text).replace(/(?![\n\t])[\p{Cc}\p{Bidi_Control}]/gu, '')

export const entry = (colour, title, text) =>
  `${styleText(colour, printable(title))}\n${printable(text).replace(/^/gm, '  | ')}\n`

function fromLog({ type, data }) {
  if (type === 'user/message' && data.id.startsWith('parley-'))
    return entry('cyan', 'The agent was given', textOf(data))
  if (type === 'tool/call') return entry('yellow', `The agent called ${data.name}`, data.arguments)
  if (type === 'tool/result') return entry('yellow', 'The tool answered', resultOf(data.message).text)
  if (type === 'assistant/message' && textOf(data.message)) {
    return entry('gray', 'The agent said, in DSH only', textOf(data.message))
  }
  if (type === 'turn/end' && data.reason.kind === 'error') {
    return entry('red', 'The turn failed', JSON.stringify(data.reason))
  }
}

const fromRoom = ({ sender, content }) => content.body && entry('green', `In the room, ${sender} wrote`, content.body)

/** Returns a function that gives the entries that are new since its last call, oldest first. */
export async function follow({ conversation, person, roomId }) {
  const seen = new Set()
  async function news() {
    const [log, room] = await Promise.all([conversation.history(), person.timeline(roomId)])
    const fresh = [
      ...room.map((event) => ({ key: event.event_id, time: event.origin_server_ts, show: () => fromRoom(event) })),
      ...log.map((event) => ({ key: event.seq, time: event.time, show: () => fromLog(event) })),
    ].filter(({ key }) => !seen.has(key))
    for (const { key } of fresh) seen.add(key)
    return fresh.sort((a, b) => a.time - b.time).flatMap(({ show }) => show() || [])
  }
  await news()
  return news
}
