// The `crosstalk` row.

import type { CrosstalkHost } from '../index.js'
import { type Addon, loadAddon } from './addon.js'
import { isRoot, shareConversations } from './conversations.js'
import type { Context } from './dsh.js'
import { equipAgents } from './equip.js'
import { booted, dshHome, resolveAgent, service, stopTurn, whenAvailable } from './host.js'
import { guarded, log } from './log.js'
import { Sessions } from './sessions.js'
import { shadow } from './shadows.js'

export const name = 'crosstalk'

// An unmet top-level dependency would abort the boot.
export const inject: string[] = []

export function apply(ctx: Context, config?: unknown): void {
  whenAvailable(ctx, ['agents', 'sessions', 'tools'], (ready) => configure(ready, config ?? null))
}

function configure(ctx: Context, row: unknown): void {
  const addon = loadAddon()
  let settings = addon.crosstalkSettings(dshHome(), row)
  let withdraw = ctx.provide('crosstalkConfig', settings)
  let restarted: Promise<unknown> = Promise.resolve()
  const restart = async (): Promise<void> => {
    await withdraw()
    settings = addon.crosstalkSettings(dshHome(), row)
    withdraw = ctx.provide('crosstalkConfig', settings)
  }
  ctx.provide('crosstalkSettings', {
    current: () => settings,
    async save(changes) {
      const refusal = addon.saveCrosstalkSettings(dshHome(), row, changes)
      if (!refusal) await (restarted = restarted.then(restart, restart))
      return refusal
    },
  })
  ctx.inject(
    ['crosstalkConfig'],
    guarded((configured) => start(configured, addon)),
  )
}

function start(ctx: Context, addon: Addon): void {
  const { config, problem } = service(ctx, 'crosstalkConfig')
  if (problem) throw new Error(`crosstalk is off: ${problem}`)
  const agents = service(ctx, 'agents')
  const sessions = new Sessions(ctx)
  const host: CrosstalkHost = {
    async listSessions() {
      await booted(ctx)
      const registry = ctx.get('workspaceRegistry')
      const archived = new Set(registry?.archivedSessionIds)
      return registry?.list().flatMap(({ sessionIds }) => sessionIds.filter((id) => !archived.has(id))) ?? []
    },
    hasWorkspaces: async () => (await booted(ctx), Boolean(ctx.get('workspaceRegistry'))),
    stopTurn: async (sessionId) => stopTurn(await resolveAgent(ctx, sessionId)),
    wake: async (sessionId) => void (await resolveAgent(ctx, sessionId)),
  }
  const conversations = shareConversations(ctx, addon, sessions)
  const node = new addon.CrosstalkNode(
    { dshHome: dshHome(), config, host, sessions: sessions.host, log },
    conversations,
  )
  ctx.effect(() => () => node.stop())
  ctx.provide('crosstalk', {
    peers: () => node.peers(),
    ownRefs: () => node.ownRefs(),
    rename: (ref, name) => node.rename(ref, name),
  })
  ctx.inject(
    ['dshMatrix'],
    guarded((scope) => {
      const cancellation = new addon.Cancellation()
      // It is rejected only when the other row stops first.
      const carrying = service(scope, 'dshMatrix')
        .carry(node, cancellation)
        .catch(() => {})
      scope.effect(() => () => (cancellation.cancel(), carrying))
    }),
  )

  const equip = equipAgents(ctx, isRoot, function* (agent) {
    conversations.observe({ sessionId: agent.id, kind: agent.status })
    for (const tool of addon.shadowedTools()) yield agent.ctx.tools.register(shadow(ctx, addon, node, agent, tool))
    yield agent.ctx.systemPrompt.section(addon.crosstalkSection())
  })
  agents.list().forEach(guarded((agent) => equip(agent)))
}
