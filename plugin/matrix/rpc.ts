// The endpoints of the `dsh-matrix` channel. A credential goes in here and never comes out.

import type { MatrixBridge } from '../../index.js'
import type { Addon } from '../addon.js'
import type { Context } from '../dsh.js'
import { type Endpoints, service } from '../host.js'
import type { Changes, Saves } from './saves.js'

export function endpoints(ctx: Context, addon: Addon, bridge: MatrixBridge, saves: Saves): Endpoints {
  const store = service(ctx, 'credentials')
  const names = addon.matrixCredentials()
  const describe = async (name: string): Promise<[string, object]> => {
    const { configured, writable } = await store.describe(name)
    return [name, { configured, writable }]
  }

  return {
    readiness: () => saves.current().then(() => bridge.readiness()),
    overview: async () => ({
      ...(await bridge.overview(await saves.current())),
      settings: await saves.current(),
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
      await saves.save({ settings, credentials })
      return {}
    },
    check: async () => bridge.check(await saves.current()),
    async join(payload) {
      const { roomId } = payload as { roomId: string }
      const detail = await bridge.join(await saves.current(), roomId)
      const settings = detail ? null : addon.matrixRoomListing(await saves.current(), roomId)
      if (settings) await saves.save({ settings })
      return { detail: detail ?? undefined }
    },
    recommend: async () => bridge.recommend(await saves.current()),
    acceptIdentity: (payload) => bridge.acceptIdentity((payload as { userId: string }).userId).then(() => ({})),
    async verify(payload) {
      const { flowId, matches } = payload as { flowId: string; matches: unknown }
      await bridge.confirmVerification(flowId, matches === true)
      return {}
    },
    signInWithBrowser: async () => bridge.signInWithBrowser(await saves.current()),
    async signOut() {
      const held = await Promise.all(
        ['DSH_MATRIX_PASSWORD', 'DSH_MATRIX_ACCESS_TOKEN'].map(
          async (name) => [name, await store.describe(name)] as const,
        ),
      )
      await saves.save({
        credentials: Object.fromEntries(held.filter(([, { writable }]) => writable).map(([name]) => [name, null])),
      })
      await bridge.signOut()
      return {}
    },
    takeOver: () => bridge.takeOver().then(() => ({})),
    forget: () => bridge.forgetConversation().then(() => ({})),
  }
}
