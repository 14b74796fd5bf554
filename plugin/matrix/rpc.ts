// The endpoints of the `dsh-matrix` channel. A credential goes in here and never comes out, but for a recovery key that
// we made, until the person has a copy.
import type { CardResult, MatrixBridge } from '../../index.js'
import type { Addon } from '../addon.js'
import type { Context } from '../dsh.js'
import { type Endpoints, service } from '../host.js'
import type { Changes, Saves } from './saves.js'

const PASSWORD = 'DSH_MATRIX_PASSWORD'
const TOKEN = 'DSH_MATRIX_ACCESS_TOKEN'

type Texts<Key extends string> = Record<Key, string>

const done = (): object => ({})

export function endpoints(ctx: Context, addon: Addon, bridge: MatrixBridge, saves: Saves): Endpoints {
  const store = service(ctx, 'credentials')
  const names = addon.matrixCredentials()

  const describe = async (name: string): Promise<[string, { configured: boolean; writable: boolean }]> => {
    const { configured, writable } = await store.describe(name)
    return [name, { configured, writable }]
  }

  /** The change that clears these credentials, but for any that the environment sets. */
  const clearing = async (...names: string[]): Promise<Changes['credentials']> => {
    const held = await Promise.all(names.map(describe))
    return Object.fromEntries(held.filter(([, it]) => it.configured && it.writable).map(([name]) => [name, null]))
  }

  /** Saves what a step has asked for, or says why it failed. */
  const finish = async (step: (saved: unknown) => Promise<CardResult>): Promise<CardResult> => {
    const { settings, ...failure } = await step(await saves.current())
    if (settings && Object.keys(settings).length) await saves.save({ settings })
    return failure
  }

  const crosstalk = (): object | null => {
    const { shown, warnings, problem } = ctx.get('crosstalkSettings')?.current() ?? {}
    return shown ? { settings: shown, warnings, problem, ownRefs: ctx.get('crosstalk')?.ownRefs() ?? [] } : null
  }

  return {
    readiness: () => saves.current().then(() => bridge.readiness()),
    overview: async () => ({
      ...(await saves.current().then(() => bridge.overview())),
      settings: await saves.current(),
      credentials: Object.fromEntries(await Promise.all(names.map(describe))),
      workspaces: service(ctx, 'workspaceRegistry')
        .list()
        .map(({ id, title, path }) => ({ id, title, path })),
      peers: (await ctx.get('crosstalk')?.peers()) ?? null,
      crosstalk: crosstalk(),
    }),
    async save(payload) {
      const { settings = {}, credentials = {} } = payload as Changes
      const invalid = Object.keys(credentials).find((name) => !names.includes(name))
      return addon.matrixRefusal(settings) ?? (invalid ? { invalid } : saves.save({ settings, credentials }).then(done))
    },
    async setUp(payload) {
      const { password, browser } = payload as { password?: string; browser?: boolean }
      await saves.current()
      const { settings, ...failure } = await bridge.setUp(payload)
      if (!settings) return failure
      const credentials = browser
        ? await clearing(PASSWORD, TOKEN)
        : { ...(await clearing(TOKEN)), [PASSWORD]: password ?? '' }
      await saves.save({ settings, credentials })
      await bridge.greet((settings.owners as string[]).at(-1) ?? '')
      if (browser) await bridge.signInWithBrowser(await saves.current())
      return {}
    },
    greet: (payload) => bridge.greet((payload as Texts<'userId'>).userId).then(done),
    check: async () => bridge.check(await saves.current()),
    join: (payload) => finish((saved) => bridge.enter(saved, (payload as Texts<'roomId'>).roomId)),
    leave: (payload) => finish((saved) => bridge.leave(saved, (payload as Texts<'roomId'>).roomId)),
    roomSettings: async (payload) => bridge.roomSettings(await saves.current(), (payload as Texts<'roomId'>).roomId),
    saveRoom(payload) {
      const { roomId, settings } = payload as { roomId: string; settings: unknown }
      return finish((saved) => bridge.changeRoom(saved, roomId, settings))
    },
    recommendation: async () => bridge.recommendation(await saves.current()),
    acceptIdentity: (payload) => bridge.acceptIdentity((payload as Texts<'userId'>).userId).then(done),
    confirmRoom: (payload) => bridge.confirmRoom((payload as Texts<'roomId'>).roomId).then(done),
    verify(payload) {
      const { flowId, matches } = payload as { flowId: string; matches: unknown }
      return bridge.confirmVerification(flowId, matches === true).then(done)
    },
    recoveryKey: async () => ({ key: await bridge.unsavedRecoveryKey() }),
    recoveryKeySaved: () => bridge.markRecoveryKeySaved().then(done),
    signInWithBrowser: async () => bridge.signInWithBrowser(await saves.current()),
    async signOut() {
      await saves.save({ credentials: await clearing(PASSWORD, TOKEN) })
      return bridge.signOut().then(done)
    },
    takeOver: () => bridge.takeOver().then(done),
    forget: () => bridge.forgetConversation().then(done),
    async saveCrosstalk(payload) {
      const { remote, ...others } = (payload as Required<Changes>).settings
      const { settings, ...failure } = remote
        ? await bridge.prepareRemote(await saves.current(), remote)
        : { settings: {} }
      return settings ? ((await service(ctx, 'crosstalkSettings').save({ ...others, ...settings })) ?? {}) : failure
    },
    async rename(payload) {
      const { ref, name } = payload as Texts<'ref' | 'name'>
      return { error: (await service(ctx, 'crosstalk').rename(ref, name)) ?? undefined }
    },
  }
}
