// Starts the addon's bridge, and gives it DSH's services.

import type { BridgeHost, MatrixBridge, ToolSpec } from '../../index.js'
import { type Addon, cancellable } from '../addon.js'
import { keepTime } from '../clock.js'
import { isRoot, shareConversations } from '../conversations.js'
import type { Agent, Context, Dispose, Execution, Tool } from '../dsh.js'
import { equipAgents } from '../equip.js'
import { booted, dshHome, resolveAgent, service, stopTurn, watchText } from '../host.js'
import { guarded, log } from '../log.js'
import { Sessions } from '../sessions.js'
import { conversationControl } from './control.js'
import { readFile, speak, takesImages } from './media.js'
import { Requests } from './requests.js'

export function startBridge(ctx: Context, addon: Addon, settings: unknown): MatrixBridge {
  const sessions = new Sessions(ctx)
  const conversations = shareConversations(ctx, addon, sessions)
  const running = new Map<string, Execution>()

  // Two conversations can use one call ID.
  const execution = ({ sessionId, callId }: { sessionId: string; callId: string }): Execution => {
    const found = running.get(`${sessionId} ${callId}`)
    if (!found) throw new Error('the tool call has ended')
    return found
  }

  const tool = ({ name, description, parameters, output }: ToolSpec): Tool => ({
    name,
    description,
    parameters,
    output: {
      schema: output,
      render(_, value) {
        const { image, ...rest } = value as { image?: unknown }
        return [
          { type: 'text', text: addon.renderMatrixResult(rest) },
          ...(image ? [{ type: 'image', attachment: image }] : []),
        ]
      },
    },
    async execute(args, call) {
      const key = `${call.agent.id} ${call.callId}`
      running.set(key, call)
      try {
        return await cancellable(addon, call.signal, (cancellation) =>
          bridge.callTool(
            {
              name,
              arguments: args,
              sessionId: call.agent.id,
              callId: call.callId,
              cwd: call.agent.session.header.cwd,
            },
            cancellation,
          ),
        )
      } finally {
        running.delete(key)
      }
    },
  })

  function* equipment(agent: Agent): Iterable<Dispose> {
    const binding = bridge.binding(agent.id)
    if (!binding) return
    const { tools, section } = binding
    for (const spec of tools) yield agent.ctx.tools.register(tool(spec))
    yield agent.ctx.systemPrompt.section(section)
    if (binding.streams)
      yield* watchText(agent, (text) => conversations.observe({ sessionId: agent.id, kind: 'text', text }))
    yield agent.ctx.on('tools/pre-execute', async (call, next) => {
      const reason = call.name === 'present' ? binding.askToPresent : tools.find(({ name }) => name === call.name)?.ask
      // Another plugin's denial must not become a question.
      const verdict = await next()
      return reason && verdict.kind === 'allow' ? { kind: 'ask', reason } : verdict
    })
  }

  const equip = equipAgents(ctx, isRoot, equipment)

  const host: BridgeHost = {
    readCredential: async (name) => (await service(ctx, 'credentials').resolve(name))?.value ?? null,
    writeCredential: async ({ name, value }) => service(ctx, 'credentials').set(name, value),
    async listSessions(workspaceId) {
      await booted(ctx)
      return service(ctx, 'workspaceRegistry').get(workspaceId)?.sessionIds.slice() ?? null
    },
    bind: async ({ sessionId }) => equip(await resolveAgent(ctx, sessionId)),
    unbind(sessionId) {
      const agent = service(ctx, 'agents').get(sessionId)
      return Promise.resolve(agent && equip(agent))
    },
    control: conversationControl(ctx, conversations),
    respond: async (response): Promise<boolean> => requests.respond(response),
    repeatRequests: (sessionId): Promise<void> => Promise.resolve(requests.repeat(sessionId)),
    stopTurn: async (sessionId) => stopTurn(await resolveAgent(ctx, sessionId)),
    takesImages: async (sessionId) => takesImages(ctx, await resolveAgent(ctx, sessionId)),
    saveImage: async (image) => service(ctx, 'attachments').saveImage(image),
    readFile: async (request) => readFile(ctx, await resolveAgent(ctx, request.sessionId), request),
    speak: async (request) => speak(ctx, execution(request), request.text),
  }

  const bridge = new addon.MatrixBridge(
    { dshHome: dshHome(), settings, host, sessions: sessions.host, log },
    conversations,
  )
  const requests = new Requests(ctx, bridge)
  keepTime(ctx, bridge)
  ctx.effect(() => () => bridge.stop())
  ctx.provide('dshMatrix', { carry: (node, cancellation) => bridge.carry(node, cancellation) })
  ctx.on('domain/changed', ({ domain }) => {
    // The registry updates its own view after this event.
    if (domain === 'workspace') setImmediate(guarded(() => conversations.observe({ sessionId: '', kind: 'relisted' })))
  })
  return bridge
}
