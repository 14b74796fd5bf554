// The addon's view of DSH's conversations, which both rows share so that they take turns at each.

import type { Conversations } from '../index.js'
import type { Addon } from './addon.js'
import type { Agent, Context } from './dsh.js'
import { gateCalls } from './gate.js'
import { dshHome, service, stopTurn } from './host.js'
import { guarded } from './log.js'
import type { Sessions } from './sessions.js'
import { reportOpeners, watchWork } from './work.js'

export const isRoot = (agent: Agent | undefined): boolean => agent?.session.header.origin !== 'subagent'

let shared: { conversations: Conversations; rows: Sessions[] } | undefined

export function shareConversations(ctx: Context, addon: Addon, sessions: Sessions): Conversations {
  const agents = service(ctx, 'agents')
  const { conversations, rows } = (shared ??= {
    conversations: new addon.Conversations(dshHome(), String(performance.timeOrigin)),
    rows: [],
  })
  // Each row listens, since either may be unloaded first, and the oldest reports.
  sessions.watch(
    (id) => isRoot(agents.get(id)),
    (event) => rows[0] === sessions && conversations.observe(event),
  )
  ctx.effect(() => {
    rows.push(sessions)
    return () => {
      rows.splice(rows.indexOf(sessions), 1)
      if (rows.length) return
      shared = undefined
      // With no row left, nothing would limit a guest's turn.
      for (const agent of conversations.restricted().map((id) => agents.get(id))) if (agent) stopTurn(agent)
    }
  })
  gateCalls(ctx, conversations)
  watchWork(ctx, conversations, () => rows[0] === sessions)
  const report = (agent: Agent): void => {
    if (isRoot(agent)) conversations.observe({ sessionId: agent.id, kind: agent.status })
  }
  ctx.on('agent/created', ({ agent }) => report(agent))
  for (const agent of agents.list()) {
    report(agent)
    if (isRoot(agent) && agent.status === 'running') guarded(reportOpeners)(conversations, agent)
  }
  return conversations
}
