// Stands in for DeepSeek: it streams slowly, narrates, runs one real command, and answers in its final text.
import { setTimeout as sleep } from 'node:timers/promises'
import { parseEnvelope } from '../../../harness/envelope.mjs'

function crosstalk(prompt) {
  const send = (to, message) => ({ calls: [{ name: 'send_message', args: { to, message } }] })
  const [, asker] = prompt.match(/\[message from session (\S+) .*\?$/s) ?? []
  if (asker) return send(asker, 'Seven times six is 42.')
  const [, peer, question] = prompt.match(/Ask the session (\S+) with send_message: (.*\?)/) ?? []
  return peer && send(peer, question)
}

async function* slowly(text, pause) {
  for (const word of text.split(/(?<= )/)) yield sleep(pause, word)
}

export function scriptedAgent({ prompt, results }) {
  if (results.some(({ tool_call_id }) => tool_call_id.startsWith('slow-'))) {
    return { text: slowly('The slow check has **finished**, and found nothing wrong.', 400) }
  }
  if (results.some(({ tool_call_id }) => tool_call_id.startsWith('write-')))
    return { text: slowly('I have written it.', 400) }
  const envelope = prompt.match(/\[matrix (owner|untrusted) .*\[\/matrix\]/s)?.[0]
  if (!envelope) return crosstalk(prompt) ?? 'Done. (I am a scripted model.)'
  const { records } = parseEnvelope(envelope)
  const [, file_path] = records.at(-1).text.match(/\bwrite (\w+\.md)/i) ?? []
  if (file_path)
    return { calls: [{ id: `write-${Date.now()}`, name: 'write', args: { file_path, content: 'Hello.\n' } }] }
  if (records.at(-1).text.includes('slow')) {
    const args = { command: 'sleep 14', description: 'Run the slow check' }
    return { text: slowly('I will run the check now.', 100), calls: [{ id: `slow-${Date.now()}`, name: 'bash', args }] }
  }
  return { text: slowly(`I heard ${records.map(({ text }) => `"${text.slice(0, 200)}"`).join(', then ')}.`, 20) }
}
