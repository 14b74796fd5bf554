// DSH's file and speech services.

import type { FileFault, FileRequest, Speech, WorkspaceFile } from '../../index.js'
import type { Agent, Context, Execution } from '../dsh.js'
import { service } from '../host.js'

const FAULTS: Record<string, FileFault> = {
  FS_TOO_LARGE: 'too-large',
  FS_NOT_FOUND: 'missing',
  FS_NOT_REGULAR_FILE: 'not-a-file',
}

export async function readFile(ctx: Context, agent: Agent, request: FileRequest): Promise<WorkspaceFile> {
  // Some presets bring a file service of their own.
  const files = ctx.get('agentPresets')?.serviceFor(agent, 'fs') ?? agent.ctx.get('fs')
  const cwd = agent.session.header.cwd
  if (!files || !cwd) return { fault: 'no-service' }
  try {
    const target = await files.resolve(request.path, { cwd })
    // DSH confines writes, not reads.
    if (!files.contains(await files.resolve(cwd), target)) return { fault: 'outside' }
    return { data: await files.readBytes(target, undefined, request.maxBytes) }
  } catch (error) {
    return { fault: FAULTS[(error as { code?: string }).code ?? ''] ?? 'unreadable' }
  }
}

export async function speak(ctx: Context, { agent, signal }: Execution, text: string): Promise<Speech | null> {
  const speech = ctx.get('dshSpeech')
  if (!speech) return null
  const audio = await speech.synthesize({ sessionId: agent.id, text }, signal)
  return {
    mediaType: typeof audio?.mediaType === 'string' ? audio.mediaType : undefined,
    data: audio?.data instanceof Uint8Array ? audio.data : undefined,
  }
}

export async function takesImages(ctx: Context, agent: Agent): Promise<boolean> {
  const config = agent.session.requestHeader()?.config
  const model = config && (await service(ctx, 'llm').resolveModelInfo(config.provider, config.model))
  return model?.inputModalities?.includes('image') ?? false
}
