// Stands in for DeepSeek: it answers each trigger through the real send tool.
import { parseEnvelope } from '../../../__test__/support/envelope.mjs'

export function scriptedAgent({ prompt }) {
  const envelope = prompt.match(/\[dsh-matrix room context\].*\[\/dsh-matrix room context\]/s)?.[0]
  if (!envelope) return 'Done. (I am a scripted model, and only act on messages from the room.)'

  const { records, trigger } = parseEnvelope(envelope)
  const heard = records.map(({ text }) => `"${text.slice(0, 200)}"`).join(', then ')
  return { calls: [{ name: 'matrix_send_message', args: { body: `I heard ${heard}.`, replyToEventId: trigger } }] }
}
