// Anthropic's Messages protocol, which DSH speaks from 0.2.1. Requests are put in the shape of chat completions.

const blocksOf = (content) => (typeof content === 'string' ? [{ type: 'text', text: content }] : content)
const image = ({ media_type, data }) => ({ type: 'image_url', image_url: { url: `data:${media_type};base64,${data}` } })
const parts = (content) => blocksOf(content).map((block) => (block.type === 'image' ? image(block.source) : block))

/** A tool's result is a block of the user's here, and a message of its own there. */
function split({ role, content }) {
  const { results = [], others = [] } = Object.groupBy(blocksOf(content), ({ type }) =>
    type === 'tool_result' ? 'results' : 'others',
  )
  return [
    ...results.map((result) => ({ role: 'tool', tool_call_id: result.tool_use_id, content: parts(result.content) })),
    ...(others.length ? [{ role, content: parts(others) }] : []),
  ]
}

export function asChat({ system, messages, tools, ...rest }) {
  return {
    ...rest,
    messages: [...(system ? [{ role: 'system', content: system }] : []), ...messages.flatMap(split)],
    tools: tools?.map(({ input_schema, ...tool }) => ({
      type: 'function',
      function: { ...tool, parameters: input_schema },
    })),
  }
}

export async function streamMessage(response, pieces, calls, { input, cached, output }) {
  const send = (type, fields) => response.write(`event: ${type}\ndata: ${JSON.stringify({ type, ...fields })}\n\n`)
  send('message_start', {
    message: {
      role: 'assistant',
      usage: { input_tokens: input, cache_read_input_tokens: cached, output_tokens: output },
    },
  })
  if (pieces) {
    send('content_block_start', { index: 0, content_block: { type: 'text', text: '' } })
    for await (const text of pieces) send('content_block_delta', { index: 0, delta: { type: 'text_delta', text } })
    send('content_block_stop', { index: 0 })
  }
  for (const [at, { id, name, args }] of calls.entries()) {
    const index = at + (pieces ? 1 : 0)
    send('content_block_start', { index, content_block: { type: 'tool_use', id, name, input: {} } })
    send('content_block_delta', { index, delta: { type: 'input_json_delta', partial_json: JSON.stringify(args) } })
    send('content_block_stop', { index })
  }
  send('message_delta', { delta: { stop_reason: calls.length ? 'tool_use' : 'end_turn' } })
  send('message_stop')
  response.end()
}
