// The endpoints of the `dsh-matrix` channel. A credential goes in here and never comes out, but for a recovery key that
// we made, until the person has a copy.
import type { CardResult, MatrixBridge } from '../../index.js'
import type { Addon } from '../addon.js'
import type { Context } from '../dsh.js'
import { type Endpoints, service } from '../host.js'
import type { Changes, Saves } from './saves.js'
import { setUpEndpoints } from './set-up.js'

type Texts<Key extends string> = Record<Key, string>

/** `seen` has the values that the person saw when they began to edit. */
type Edit = Changes & { roomId: string; seen?: unknown }

const done = (): object => ({})

export function endpoints(ctx: Context, addon: Addon, bridge: MatrixBridge, saves: Saves): Endpoints {
  const store = service(ctx, 'credentials')
  const names = addon.matrixCredentials()

  const describe = async (name: string): Promise<[string, { configured: boolean; writable: boolean }]> => {
    const { configured, writable } = await store.describe(name)
    return [name, { configured, writable }]
  }

  /** Saves what a slow step has asked for, over whatever was saved meanwhile, or says why it failed. */
  const finish = async (step: (saved: unknown) => Promise<CardResult>): Promise<CardResult> => {
    const before = await saves.current()
    const { settings, ...failure } = await step(before)
    if (!settings || !Object.keys(settings).length) return failure
    return saves.change((now) => Promise.resolve({ settings: addon.rebaseChanges(before, settings, now) }))
  }

  const unknownAmong = (credentials = {}): string | undefined =>
    Object.keys(credentials).find((it) => !names.includes(it))

  const crosstalk = (): object | null => {
    const { shown, warnings, problem } = ctx.get('crosstalkSettings')?.current() ?? {}
    return shown ? { settings: shown, warnings, problem, ownRefs: ctx.get('crosstalk')?.ownRefs() ?? [] } : null
  }

  return {
    ...setUpEndpoints(ctx, bridge, saves),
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
      const invalid = unknownAmong(credentials)
      return addon.matrixRefusal(settings) ?? (invalid ? { invalid } : saves.save({ settings, credentials }).then(done))
    },
    greet: (payload) => bridge.greet((payload as Texts<'userId'>).userId).then(done),
    check: async () => bridge.check(await saves.current()),
    join: (payload) => finish((saved) => bridge.enter(saved, (payload as Texts<'roomId'>).roomId)),
    leave: (payload) => finish((saved) => bridge.leave(saved, (payload as Texts<'roomId'>).roomId)),
    async roomSettings(payload) {
      const presets = (await ctx.get('agentPresets')?.list()) ?? []
      const choices = { preset: presets.map(({ id }) => id), permissions: ctx.get('permissionPresets')?.names ?? [] }
      return { ...(await bridge.fields(await saves.current(), (payload as Edit).roomId)), choices }
    },
    async saveRoom(payload) {
      const { roomId, credentials } = payload as Edit
      const invalid = unknownAmong(credentials)
      if (invalid) return { invalid }
      const { settings: isSound, ...failure } = await bridge.tryEdit(await saves.current(), payload)
      return isSound ? saves.change((saved) => bridge.changeForm(saved, roomId, payload), credentials) : failure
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
    resetIdentity: () => bridge.resetIdentity().then(done),
    takeOver: () => bridge.takeOver().then(done),
    forget: () => bridge.forgetConversation().then(done),
    async saveCrosstalk(payload) {
      const { remote, ...others } = (payload as Required<Changes>).settings
      const { settings, ...failure } = remote
        ? await bridge.prepareRemote(await saves.current(), remote)
        : { settings: {} }
      if (!settings) return failure
      const saved = service(ctx, 'crosstalkSettings')
      const conflict = addon.firstConflict((payload as Edit).seen ?? null, saved.current().shown)
      return conflict ? { conflict } : ((await saved.save({ ...others, ...settings })) ?? {})
    },
    async rename(payload) {
      const { ref, name } = payload as Texts<'ref' | 'name'>
      return { error: (await service(ctx, 'crosstalk').rename(ref, name)) ?? undefined }
    },
  }
}
