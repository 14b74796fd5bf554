import { prepared } from './fixture.mjs'
import { until } from './until.mjs'

export const ROOMS = [
  ['plain', false],
  ['encrypted', true],
]
export const reactingTo = (event_id, key) => ({ 'm.relates_to': { rel_type: 'm.annotation', event_id, key } })

/** A bound bridge whose person is an approver, with the tool `guarded`. */
export async function withApprover(t, { settings, crossSigned = true, ...options } = {}) {
  const bridge = await prepared(t, options)
  if (!bridge.dsh.plugins.includes('guarded')) await bridge.dsh.patch({ plugins: ['guarded'] })
  if (crossSigned) await bridge.person.crossSign?.()
  await bridge.connect({ approvers: [bridge.person.userId], ...settings })
  const taken = new Set()

  /** The oldest post of the bot's that matches and has not been returned before. */
  bridge.next = async (pattern) => {
    const fresh = ({ event_id, content }) => !taken.has(event_id) && pattern.test(content.body)
    const { event_id: id, content } = await until(async () => (await bridge.sent()).find(fresh), `a post ${pattern}`)
    taken.add(id)
    return { id, content, code: content.body.match(/To answer, send "?(\w{4}) /)?.[1] }
  }
  return bridge
}
