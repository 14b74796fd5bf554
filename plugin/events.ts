// Reads the events of DSH's logs into the addon's terms.

import type { Opener, SessionEvent } from '../index.js'
import type { Block, LogEvent, Message } from './dsh.js'
import { isFailedResult, resultBlocks } from './host.js'

export type Report = Omit<SessionEvent, 'sessionId'>

export const BOUNDARIES = new Set(['turn/start', 'step/start', 'step/end', 'turn/end'])

/** The ID by which the handoff knows a logged message or a successful tool result. */
export function loggedId(event: LogEvent): string | undefined {
  const { type, data } = event
  if (type === 'user/message') return data.id
  if (type === 'tool/result' && !isFailedResult(event)) return data.message?.source.callId
  return undefined
}

function textOf(blocks: Block[] = []): string {
  return blocks.map((block) => (block.type === 'text' ? block.text : '')).join('')
}

/** Enough of a result to find a refusal of ours in it. */
const end = (text: string): string => text.slice(-500)

/** The kind of a message's source. Releases differ in how they mark a job's and a schedule's. */
export function sourceOf({ source }: Partial<Message>): string {
  const plugin = source?.kind === 'plugin' && source.form !== 'relay' ? source.plugin : source?.kind
  return plugin === 'tool-jobs' ? 'job' : plugin === 'schedule' ? plugin : (source?.kind ?? '')
}

export function openerOf(message: Partial<Message>): Opener {
  const { senderSessionId, goalId, form, plugin, round } = message.source ?? { kind: '' }
  const name = senderSessionId ?? goalId ?? (form === 'relay' && plugin)
  return {
    id: message.id ?? '',
    source: sourceOf(message),
    name: typeof name === 'string' ? name : undefined,
    round: typeof round === 'number' ? round : undefined,
  }
}

export function usageOf({ type, seq, time, data: { usage } }: LogEvent): Report | undefined {
  const counts = usage && (type === 'assistant/message' || type === 'compaction/summary')
  return counts ? { kind: 'usage', text: JSON.stringify({ ...usage, seq, time }) } : undefined
}

export function happenings(event: LogEvent): Report[] {
  const { type, data } = event
  const only = happening(event)
  if (type !== 'deliverables/presented') return [usageOf(event), only].filter((report) => report !== undefined)
  return (data.files ?? []).map((it) => ({ kind: 'presented', id: data.callId, text: it.path, detail: it.description }))
}

function happening(event: LogEvent): Report | undefined {
  const { type, data } = event
  if (type === 'turn/start') return { kind: 'turn-start' }
  if (type === 'turn/end')
    return { kind: 'turn-end', text: data.reason?.kind, detail: data.reason?.error?.code ?? data.reason?.reason?.kind }
  if (type === 'user/message') {
    const { id, source, name } = openerOf(data)
    return { kind: 'message', id, text: source, detail: name }
  }
  if (type === 'assistant/message') return { kind: 'assistant', text: textOf(data.message?.content) }
  if (type === 'tool/call') return { kind: 'tool-call', id: data.callId, text: data.name, detail: data.arguments }
  if (type === 'tool/result') {
    const text = isFailedResult(event) ? 'error' : undefined
    return { kind: 'tool-result', id: data.message?.source.callId, text, detail: end(textOf(resultBlocks(event))) }
  }
  if (type === 'todo/write') return { kind: 'todos', text: JSON.stringify(data.todos) }
  if (type === 'compaction/end' && !data.error && !data.sourceCommandId) return { kind: 'compacted' }
  if (type === 'session/title') return { kind: 'titled', text: data.title }
  if (type === 'approval/asked') return { kind: 'approval-asked', id: data.id, text: data.callId }
  if (type === 'approval/decided') return { kind: 'approval-decided', id: data.id, text: data.outcome }
  return undefined
}

/** What a log holds from message `id` to the end of its turn. */
export function turnOf(events: readonly LogEvent[], id: string): Report[] {
  const start = events.findLastIndex(({ type, data }) => type === 'user/message' && data.id === id)
  const reports: Report[] = []
  for (const event of start < 0 ? [] : events.slice(start)) {
    // Some releases log no end for a turn that was stopped.
    if (event.type === 'turn/start') return [...reports, { kind: 'turn-end', text: 'aborted' }]
    reports.push(...happenings(event))
    if (event.type === 'turn/end') break
  }
  return reports
}
