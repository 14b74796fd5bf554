// Starts the addon's bridge, and lends it DSH's services.

import type { Binding, BridgeHost, MatrixBridge, ToolSpec } from '../../index.js'
import { type Addon, cancellable } from '../addon.js'
import type { Agent, Context, Dispose, Execution, Tool } from '../dsh.js'
import { equipAgents } from '../equip.js'
import { booted, dshHome, resolveAgent, service, stopTurn } from '../host.js'
import { log } from '../log.js'
import { Sessions } from '../sessions.js'
import { readFile, speak, takesImages } from './media.js'
import { Requests } from './requests.js'

export function startBridge(ctx: Context, addon: Addon, settings: unknown): MatrixBridge {
  const sessions = new Sessions(ctx, addon.MESSAGE_ID_PREFIX)
  const running = new Map<string, Execution>()
  const requests = new Requests(ctx)
  let binding: Binding | undefined

  const execution = (callId: string): Execution => {
    const found = running.get(callId)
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
      running.set(call.callId, call)
      try {
        return await cancellable(addon, call.signal, (cancellation) =>
          bridge.callTool(
            { name, arguments: args, callId: call.callId, cwd: call.agent.session.header.cwd },
            cancellation,
          ),
        )
      } finally {
        running.delete(call.callId)
      }
    },
  })

  function* equipment(agent: Agent): Iterable<Dispose> {
    if (!binding) return
    const { tools, section } = binding
    for (const spec of tools) yield agent.ctx.tools.register(tool(spec))
    yield agent.ctx.systemPrompt.section(section)
    if (binding.requests) yield* requests.watch(agent, bridge)
    yield agent.ctx.on('tools/pre-execute', async (call, next) => {
      const reason = tools.find(({ name }) => name === call.name)?.ask
      // Another plugin's denial must not become a question.
      const verdict = await next()
      return reason && verdict.kind === 'allow' ? { kind: 'ask', reason } : verdict
    })
  }

  const isBound = (sessionId: string): boolean => sessionId === binding?.sessionId
  const boundAgent = (): Promise<Agent> => resolveAgent(ctx, binding?.sessionId ?? '')
  const equip = equipAgents(ctx, (agent) => isBound(agent.id), equipment)

  const host: BridgeHost = {
    readCredential: async (name) => (await service(ctx, 'credentials').resolve(name))?.value ?? null,
    writeCredential: async ({ name, value }) => service(ctx, 'credentials').set(name, value),
    async listSessions(workspaceId) {
      await booted(ctx)
      return service(ctx, 'workspaceRegistry').get(workspaceId)?.sessionIds.slice() ?? null
    },
    async bind(wanted) {
      const agent = await resolveAgent(ctx, wanted.sessionId)
      binding = wanted
      equip(agent)
      bridge.observe({ sessionId: agent.id, kind: agent.status })
    },
    respond: async (response) => requests.respond(response),
    stopTurn: async () => stopTurn(await boundAgent()),
    takesImages: async () => takesImages(ctx, await boundAgent()),
    saveImage: async (image) => service(ctx, 'attachments').saveImage(image),
    readFile: async (request) => readFile(ctx, execution(request.callId), request),
    speak: async (request) => speak(ctx, execution(request.callId), request.text),
  }

  const bridge = new addon.MatrixBridge({ dshHome: dshHome(), settings, host, sessions: sessions.host, log })
  ctx.effect(() => () => bridge.stop())
  ctx.provide('dshMatrix', { carry: (node, cancellation) => bridge.carry(node, cancellation) })
  sessions.watch(isBound, (event) => bridge.observe(event))
  ctx.on('domain/changed', ({ domain }) => {
    if (domain === 'workspace' && binding) bridge.observe({ sessionId: binding.sessionId, kind: 'relisted' })
  })
  return bridge
}
