// Shows what appears in the rooms. DSH's own page shows the conversations.
import { styleText } from 'node:util'

// Room members and the model must not be able to steer the terminal.
const printable = (text) => String(text).replace(/(?![\n\t])[\p{Cc}\p{Bidi_Control}]/gu, '')

export const entry = (colour, title, text) =>
  `${styleText(colour, printable(title))}\n${printable(text).replace(/^/gm, '  | ')}\n`

function describe(name, { sender, content }) {
  const edited = content['m.new_content']
  const colour = content.msgtype === 'm.notice' ? 'yellow' : 'green'
  const place = content['m.relates_to']?.rel_type === 'm.thread' ? `${name}, in a thread` : name
  return entry(colour, `[${place}] ${sender}${edited ? ' edited its notice' : ''}`, (edited ?? content).body)
}

/** Returns a function that gives the entries that are new since its last call. */
export function follow(rooms) {
  const seen = new Set()
  return async () => {
    const entries = []
    for (const [name, { bridge, id }] of Object.entries(rooms)) {
      for (const event of await bridge.person.timeline(id)) {
        if (event.content.body && !seen.has(event.event_id)) entries.push(describe(name, event))
        seen.add(event.event_id)
      }
    }
    return entries
  }
}
