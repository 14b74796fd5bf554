import assert from 'node:assert/strict'
import { randomUUID } from 'node:crypto'
import { scratch } from './process.mjs'
import { until } from './until.mjs'

export const textOf = (message) => message.content.map((block) => block.text ?? '').join('')

/** The `{text, isError}` in a logged tool result. Before 0.2.1 its message wraps them in a block. */
export function resultOf(message) {
  const result = message.content[0]?.type === 'tool-result' ? message.content[0] : message
  return { text: textOf(result), isError: result.isError }
}

export async function createWorkspace(dsh, path = scratch('workspace')) {
  const { workspace } = await dsh.rpc('workspace.create', { path })
  return { workspaceId: workspace.workspaceId, path }
}

export class Conversation {
  /** With `blank`, it has had no turn. */
  static async create(dsh, { workspaceId }, { blank = false, ...options } = {}) {
    const { sessionId } = await dsh.rpc('session.create', { workspaceId, ...options })
    const conversation = Object.assign(new Conversation(), { dsh, sessionId })
    if (blank) return conversation
    await conversation.ask('Hello.')
    // What the scripted model would have answered.
    if (dsh.release.missingRows.includes('session-title-llm'))
      await dsh.rpc('session.rename', { sessionId, title: 'Title' })
    return conversation
  }

  async history() {
    const { events } = await this.dsh.rpc('session.history', { sessionId: this.sessionId, maxMessages: 100_000 })
    return events.map(({ event }) => event)
  }

  async userMessages() {
    return (await this.history()).filter(({ type }) => type === 'user/message').map(({ data }) => data)
  }

  prompt(text) {
    return this.dsh.rpc('session.prompt', {
      sessionId: this.sessionId,
      mode: 'queue',
      content: [{ type: 'text', text }],
    })
  }

  /** Stops the running turn. Do not wait for its `turn/end`: up to 0.1.5 DSH logs none if a model request was in flight. */
  cancel() {
    return this.dsh.rpc('session.cancel', { sessionId: this.sessionId })
  }

  idle() {
    const isIdle = ({ sessionId, running }) => sessionId === this.sessionId && !running
    return until(async () => (await this.dsh.rpc('session.list')).items.some(isIdle), 'an idle conversation')
  }

  /** Runs a turn on a model that takes no images, as the default does from 0.1.5. DSH makes it the new default. */
  async useTextModel() {
    const { dsh, sessionId } = this
    await dsh.rpc('session.selectModel', { sessionId, provider: 'deepseek-official', model: 'deepseek-v4-pro' })
    await this.ask()
  }

  archive() {
    return this.dsh.rpc('workspace.archiveSession', { sessionId: this.sessionId })
  }

  /** Waits for the end of the turn whose message contains `text`, and returns why it ended. */
  turnEnd(text, timeoutMs) {
    const reason = async () => {
      const events = await this.history()
      const start = events.findLastIndex(({ type, data }) => type === 'user/message' && textOf(data).includes(text))
      return start >= 0 && events.slice(start).find(({ type }) => type === 'turn/end')?.data.reason.kind
    }
    return until(reason, `the end of the turn with "${text}"`, timeoutMs)
  }

  /** Runs one turn, and returns the scripted model's first request in it. */
  async ask(text = 'Go on.') {
    const prompt = `${text} (${randomUUID()})`
    await this.prompt(prompt)
    await this.turnEnd(prompt)
    return this.dsh.model?.requests.find((request) => request.text.includes(prompt))
  }

  /** Starts a turn in which the model calls one tool. */
  async startCall(name, args) {
    const { model } = this.dsh
    const id = randomUUID()
    model.once((request) => request.prompt.includes(id), { calls: [{ id, name, args }] })
    await this.prompt(id)
    const result = async () => {
      assert.equal(await this.turnEnd(id), 'completed')
      return model.requests.flatMap((request) => request.results).find((result) => result.tool_call_id === id).text
    }
    return { result }
  }

  /** The text that the model gets back from a tool. */
  async call(name, args) {
    return (await this.startCall(name, args)).result()
  }

  /** The value of a call that must succeed. */
  async value(name, args) {
    return valueOf(await this.call(name, args))
  }

  /** The text of a call that must fail. */
  async refusal(name, args) {
    const text = await this.call(name, args)
    assert.match(text, /^Error: /, `${name} accepted ${JSON.stringify(args)?.slice(0, 200)}`)
    return text
  }
}

export function valueOf(result) {
  assert.doesNotMatch(result, /^Error: /)
  return JSON.parse(result.trimEnd().split('\n').at(-1))
}
