// The endpoints of the `dsh-matrix` channel. A credential goes in here and never comes out.

import type { MatrixBridge } from '../../index.js'
import type { Addon } from '../addon.js'
import type { Context } from '../dsh.js'
import { type Endpoints, service } from '../host.js'

interface Changes {
  settings?: Record<string, unknown>
  /** Null clears a credential, and blank keeps it. */
  credentials?: Record<string, string | null>
}

export function endpoints(
  ctx: Context,
  namespace: string,
  addon: Addon,
  bridge: MatrixBridge,
  saved: () => unknown,
): Endpoints {
  const store = service(ctx, 'credentials')
  const names = addon.matrixCredentials()
  const describe = async (name: string): Promise<[string, object]> => {
    const { configured, writable } = await store.describe(name)
    return [name, { configured, writable }]
  }

  return {
    readiness: () => bridge.readiness(),
    overview: async () => ({
      ...(await bridge.overview(saved())),
      settings: saved(),
      credentials: Object.fromEntries(await Promise.all(names.map(describe))),
      workspaces: service(ctx, 'workspaceRegistry')
        .list()
        .map(({ id, title, path }) => ({ id, title, path })),
      peers: (await ctx.get('crosstalk')?.peers()) ?? null,
    }),
    async save(payload) {
      const { settings = {}, credentials = {} } = payload as Changes
      const invalid =
        addon.invalidMatrixSetting(settings) ?? Object.keys(credentials).find((name) => !names.includes(name))
      if (invalid) return { invalid }
      for (const [name, value] of Object.entries(credentials)) {
        if (value === null) await store.unset(name)
        else if (value.trim()) await store.set(name, value)
      }
      await service(ctx, 'settings').update(namespace, settings)
      await bridge.configure(saved())
      return {}
    },
    check: () => bridge.check(saved()),
    join: async (payload) => ({
      detail: (await bridge.join(saved(), (payload as { roomId: string }).roomId)) ?? undefined,
    }),
    recommend: () => bridge.recommend(saved()),
    acceptIdentity: (payload) => bridge.acceptIdentity((payload as { userId: string }).userId).then(() => ({})),
    forget: () => bridge.forgetConversation().then(() => ({})),
  }
}
