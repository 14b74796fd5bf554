// Whether an event makes a person's phone ring, by Matrix's default push rules.
import { MatrixEvent } from 'matrix-js-sdk'

/** The server judges what it can read, and a client judges the rest once it has decrypted it. */
export async function rings(user, { wire, ...event }) {
  if (wire) {
    const { notify, tweaks } = user.client.getPushActionsForEvent(new MatrixEvent(event), true)
    return notify && Boolean(tweaks.sound)
  }
  const { notifications } = await user.request('GET', '/notifications?limit=100')
  const { actions = [] } = notifications.find((it) => it.event.event_id === event.event_id) ?? {}
  return actions.some((action) => action.set_tweak === 'sound')
}
