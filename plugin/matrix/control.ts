// Makes and steers conversations for the addon.

import type { ConversationControl, Conversations, Model, ModelChoice, NewConversation } from '../../index.js'
import type { Agent, Context } from '../dsh.js'
import { turnOf } from '../events.js'
import { summarize } from '../facts.js'
import { booted, eventsOf, readLog, resolveAgent, service, sessionCall } from '../host.js'
import { laterTurns, runningWork, stopWork } from '../work.js'
import { listCommands, resumeGoal, runCommand, stateOf } from './commands.js'

export function conversationControl(ctx: Context, conversations: Conversations): ConversationControl {
  const registry = service(ctx, 'workspaceRegistry')
  return {
    workspaces: async () => (await booted(ctx), registry.list().map(({ id, title, path }) => ({ id, title, path }))),
    async addWorkspace(folder) {
      const { id, title, path } = await registry.create(folder)
      return { id, title, path }
    },
    async removeWorkspace(folder) {
      await booted(ctx)
      for (const { id, sessionIds } of registry.list().filter(({ path }) => path === folder)) {
        for (const sessionId of [...sessionIds]) await registry.archiveSession(sessionId)
        await registry.delete(id)
      }
    },
    async listing({ workspaceId, sessionId }) {
      await booted(ctx)
      const workspace = registry.get(workspaceId)
      if (!workspace) return 'no-workspace'
      if (registry.archivedSessionIds.includes(sessionId)) return 'archived'
      return workspace.sessionIds.includes(sessionId) ? 'listed' : 'unlisted'
    },
    create: (conversation) => create(ctx, conversation),
    async setPermissions({ sessionId, preset }) {
      const agent = await resolveAgent(ctx, sessionId)
      await permit(ctx, agent, preset ?? service(ctx, 'permissionPresets').defaultPreset)
      await service(ctx, 'sessions').flush(agent.session)
    },
    async replay({ sessionId, id }) {
      await booted(ctx)
      return turnOf((await readLog(ctx, sessionId))?.events ?? [], id).map((report) => ({ sessionId, ...report }))
    },
    laterTurns: ({ sessionId, since }) => laterTurns(ctx, conversations, sessionId, since),
    runningWork: (sessionId) => runningWork(ctx, sessionId),
    stopWork: (piece) => stopWork(ctx, piece),
    commands: (sessionId) => listCommands(ctx, sessionId),
    runCommand: (run) => runCommand(ctx, conversations, run),
    resumeGoal: (cause) => resumeGoal(ctx, conversations, cause),
    state: (sessionId) => stateOf(ctx, sessionId),
    workspaceOf: async (id) => (
      await booted(ctx),
      registry.list().find((it) => it.sessionIds.includes(id))?.id ?? null
    ),
    async models(sessionId) {
      const agent = await resolveAgent(ctx, sessionId)
      const { groups, current } = (await sessionCall(ctx, 'models', { sessionId })) as Catalog
      const available = groups.flatMap((group) => group.models.map(({ id }) => ({ provider: group.id, model: id })))
      return { current: current ?? lastModel(ctx, agent), available }
    },
    selectModel: (choice) => selectModel(ctx, choice),
  }
}

interface Catalog {
  current?: Model
  groups: { id: string; models: { id: string }[] }[]
}

async function create(
  ctx: Context,
  { workspaceId, sessionId, title, preset, permissions }: NewConversation,
): Promise<void> {
  const workspace = service(ctx, 'workspaceRegistry').get(workspaceId)
  if (!workspace?.sessionIds.includes(sessionId) || !(await summarize(ctx, sessionId))) {
    await sessionCall(ctx, 'create', { workspaceId, sessionId, ...(preset && { agentPreset: preset }) })
  }
  // If a crash came before its log was written, the workspace still has its ID, and hides it until the next boot.
  if (workspace && !workspace.sessionIds.includes(sessionId)) {
    await workspace.detachSession(sessionId)
    await workspace.attachSession(sessionId)
  }
  const agent = await resolveAgent(ctx, sessionId)
  if (title && !eventsOf(agent.session).some(({ type }) => type === 'session/title'))
    await sessionCall(ctx, 'rename', { sessionId, title })
  if (permissions) await permit(ctx, agent, permissions)
  // With no title, no request follows that would have it saved. It may have a name that scripts write to.
  if (!title) await service(ctx, 'sessions').flush(agent.session)
}

async function permit(ctx: Context, agent: Agent, preset: string): Promise<void> {
  const ran = await service(ctx, 'commands').execute(agent, `/permission ${preset}`, [], new AbortController().signal)
  if (ran?.result.kind !== 'success') throw new Error(ran?.result.text ?? 'the conversation has no permission presets')
}

/** Later releases log a choice, and their catalog does not name it. */
function lastModel(ctx: Context, agent: Agent): Model | undefined {
  const last = eventsOf(agent.session).findLast(({ type }) => type === 'model/selection' || type === 'request/header')
  const { provider, model } =
    last?.type === 'model/selection'
      ? last.data
      : (agent.session.requestHeader()?.config ?? ctx.get('agentDefaultModel')?.currentSelection() ?? {})
  return provider && model ? { provider, model } : undefined
}

let selecting: Promise<unknown> = Promise.resolve()

/** DSH also saves the choice as everyone's default, and has no call that does not. So that one save is skipped. */
function selectModel(ctx: Context, choice: ModelChoice): Promise<void> {
  const select = async (): Promise<void> => {
    const defaults = service(ctx, 'agentDefaultModel')
    const save = defaults.saveSelection.bind(defaults)
    defaults.saveSelection = async (model) => (model.model === choice.model ? undefined : save(model))
    try {
      await sessionCall(ctx, 'selectModel', choice)
    } finally {
      Reflect.deleteProperty(defaults, 'saveSelection')
    }
  }
  const selected = selecting.then(select)
  selecting = selected.catch(() => {})
  return selected
}
