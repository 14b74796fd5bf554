// Stands in for DeepSeek: it answers each trigger through the real send tool.
import { parseEnvelope } from '../../../harness/envelope.mjs'

function crosstalk(prompt) {
  const send = (to, message) => ({ calls: [{ name: 'send_message', args: { to, message } }] })
  const [, asker] = prompt.match(/\[message from session (\S+) .*\?$/s) ?? []
  if (asker) return send(asker, 'Seven times six is 42.')
  const [, peer, question] = prompt.match(/Ask the session (\S+) with send_message: (.*\?)/) ?? []
  return peer && send(peer, question)
}

export function scriptedAgent({ prompt }) {
  const envelope = prompt.match(/\[dsh-matrix room context\].*\[\/dsh-matrix room context\]/s)?.[0]
  if (!envelope) return crosstalk(prompt) ?? 'Done. (I am a scripted model.)'

  const { records, trigger } = parseEnvelope(envelope)
  const heard = records.map(({ text }) => `"${text.slice(0, 200)}"`).join(', then ')
  return { calls: [{ name: 'matrix_send_message', args: { body: `I heard ${heard}.`, replyToEventId: trigger } }] }
}
