// A room that an owner shares with a guest, and a tool whose runs can be counted.
import { owned, Room } from './rooms.mjs'

/** DSH's presets and one more. From 0.2.1 `run_code` needs a sandbox program under the stock ones that ask. */
const presets = {
  'read-only': { sandbox: 'read-only', approval: 'ask' },
  'workspace-write': { sandbox: 'workspace-write', approval: 'ask' },
  'danger-full-access': { sandbox: 'danger-full-access', approval: 'never' },
  unconfined: { sandbox: 'danger-full-access', approval: 'ask' },
}

export async function team(t, options) {
  const bridge = await owned(t, options)
  if (!bridge.dsh.plugins.includes('counted')) {
    await bridge.dsh.patch({ plugins: ['counted', 'guarded'], rows: { permission: { config: { presets } } } })
  }
  const room = await Room.served(bridge, { name: 'Team' })
  const guest = await room.admit('Bo')
  await room.status({ private: false })
  /** Gives the `mark` of each call of the tool `counted` since the last time. */
  const runs = () => bridge.dsh.rpc('runs', {}, '/test-counted')
  await runs()
  return { bridge, room, guest, runs, direct: bridge.room }
}
