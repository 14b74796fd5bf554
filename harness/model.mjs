// A model endpoint that answers as the test says, in either protocol that DSH speaks.
import { randomUUID } from 'node:crypto'
import { createServer } from 'node:http'
import { json } from 'node:stream/consumers'
import { listen } from './loopback.mjs'
import { withHabits } from './model-habits.mjs'
import { asChat, streamMessage } from './model-messages.mjs'
import { until } from './until.mjs'

export const FINAL_TEXT = 'This text is for DSH alone.'

/** The tokens that each answer says it has used. */
export const USAGE = { input: 100, cached: 1000, output: 20 }

const textOf = ({ content }) => (Array.isArray(content) ? content.map((part) => part.text ?? '').join('') : content)

function describe(body) {
  const messages = body.messages.map((message) => ({ ...message, text: textOf(message) ?? '' }))
  const join = (list) => list.map((message) => message.text).join('\n')
  const fresh = messages.slice(messages.findLastIndex((message) => message.role === 'assistant') + 1)
  return {
    body,
    messages,
    tools: (body.tools ?? []).map((tool) => tool.function.name),
    /** The prompt in force. From 0.1.5 a changed one is added to the history, after the old. */
    system: messages.findLast((message) => message.role === 'system' && message.text)?.text ?? '',
    /** All the text of the request. */
    text: join(messages),
    /** What users added since the model last spoke. */
    prompt: join(fresh.filter((message) => message.role === 'user')),
    results: fresh.filter((message) => message.role === 'tool'),
  }
}

async function streamChat(response, pieces, calls, { input, cached, output }) {
  const send = (delta, finish_reason = null) =>
    response.write(`data: ${JSON.stringify({ choices: [{ index: 0, delta, finish_reason }] })}\n\n`)
  for await (const content of pieces ?? []) send({ role: 'assistant', content })
  for (const [index, { id, name, args }] of calls.entries()) {
    send({ tool_calls: [{ index, id, type: 'function', function: { name, arguments: JSON.stringify(args) } }] })
  }
  send({}, calls.length ? 'tool_calls' : 'stop')
  const usage = { prompt_tokens: input + cached, prompt_cache_hit_tokens: cached, completion_tokens: output }
  response.write(`data: ${JSON.stringify({ choices: [], usage })}\n\n`)
  response.end('data: [DONE]\n\n')
}

function respond(response, reply, stream) {
  const {
    text,
    calls = [],
    status,
    message = 'scripted failure',
    usage = USAGE,
  } = typeof reply === 'string' ? { text: reply } : reply
  if (status) return response.writeHead(status).end(JSON.stringify({ error: { message } }))
  response.writeHead(200, { 'content-type': 'text/event-stream' })
  const complete = calls.map(({ id = randomUUID(), name, args = {} }) => ({ id, name, args }))
  return stream(response, typeof text === 'string' ? text.match(/[^]{1,4000}/gu) : text, complete, usage)
}

/**
 * A reply is a string, `{text?, calls?: [{name, args}]}`, `{status, message?}` to fail, or a promise of one of them.
 * `text` may be an async iterable, whose pieces are streamed as they come. With `habits` it behaves as real models do.
 */
export async function startModel({ habits = false } = {}) {
  let rules = []

  function answer(request) {
    // DSH asks for a conversation's title without tools.
    if (!request.tools.length) return 'Title'
    model.requests.push(request)
    const index = rules.findIndex((rule) => rule.matches(request))
    return index < 0 ? model.handler?.(request) : rules.splice(index, 1)[0].reply(request)
  }

  const { port, close } = await listen(
    createServer(async (incoming, response) => {
      const body = await json(incoming).catch(() => undefined)
      if (!body?.messages) return response.writeHead(400).end()
      const [chat, stream] = incoming.url.endsWith('/messages') ? [asChat(body), streamMessage] : [body, streamChat]
      const request = describe(chat)
      const reply = (await answer(request)) ?? FINAL_TEXT
      if (request.tools.length && !reply.status && !response.destroyed) {
        const { input, output } = reply.usage ?? USAGE
        model.tokens += input + output
      }
      await respond(response, habits ? withHabits(reply, request) : reply, stream)
    }),
  )

  const model = {
    url: `http://127.0.0.1:${port}`,
    requests: [],
    /** The uncached input and the output of the answers that somebody still waited for. */
    tokens: 0,
    /** Answers whatever no `once` or `hold` takes. */
    handler: undefined,
    close,
    once(matches, reply) {
      rules.push({ matches, reply: typeof reply === 'function' ? reply : () => reply })
    },
    /** Gives each reply in turn to the requests of the conversation that has been told `word`. */
    script(word, ...replies) {
      for (const reply of replies) model.once(({ text }) => text.includes(word), reply)
    },

    /** Leaves the next matching request unanswered until `release(reply?)`. */
    hold(matches = () => true) {
      const { promise, resolve } = Promise.withResolvers()
      let held
      model.once(matches, (request) => {
        held = request
        return promise
      })
      return { reached: () => until(() => held, 'the model request to hold'), release: resolve }
    },
    reset() {
      rules = []
      model.requests = []
      model.handler = undefined
    },
  }
  return model
}
