// A room that an owner shares with a guest, and a tool whose runs can be counted.
import { owned, Room } from './rooms.mjs'

export async function team(t, options) {
  const bridge = await owned(t, options)
  if (!bridge.dsh.plugins.includes('counted')) await bridge.dsh.patch({ plugins: ['counted', 'guarded'] })
  const room = await Room.served(bridge, { name: 'Team' })
  const guest = await room.admit('Bo')
  await room.status({ private: false })
  /** Gives the `mark` of each call of the tool `counted` since the last time. */
  const runs = () => bridge.dsh.rpc('runs', {}, '/test-counted')
  await runs()
  return { bridge, room, guest, runs, direct: bridge.room }
}
