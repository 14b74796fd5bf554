// Makes a conversation call tools while its host may die at any moment, and reads afterwards what it was told.
import { randomUUID } from 'node:crypto'
import { resultOf } from '../harness/conversation.mjs'
import { until } from '../harness/until.mjs'

export const PATIENCE_MS = 90_000
const CALLS_PER_TURN = 8

/** DSH writes these itself for a call that it cut off, so they say nothing of what the tool did. */
const CUT_OFF = /^(ABORTED|TOOL_OUTCOME_UNKNOWN)$/

/** Gives `calls` to the conversation once, and returns when it has their results or its host has ended. */
async function turn(conversation, calls) {
  const { dsh } = conversation
  const cue = randomUUID()
  let child, taken, answered
  dsh.model.once(
    ({ prompt }) => prompt.includes(cue),
    () => (taken = { calls }),
  )
  dsh.model.once(
    // A turn that was cut off leaves this rule behind, and it must not take the next turn's request.
    ({ results }) => child?.running && results.some((result) => result.tool_call_id === calls[0].id),
    () => void (answered = true),
  )
  const prompted = () => {
    child = dsh.child
    return conversation.prompt(cue).catch(() => false)
  }
  while (!taken) {
    await until(async () => taken || (await prompted()) !== false, 'DSH to take a prompt', PATIENCE_MS)
    await until(() => taken || !child.running, 'a turn to start', PATIENCE_MS)
  }
  await until(() => answered || !child.running, 'the results of a turn', PATIENCE_MS)
}

export async function callTools(conversation, calls) {
  for (let start = 0; start < calls.length; start += CALLS_PER_TURN) {
    await turn(conversation, calls.slice(start, start + CALLS_PER_TURN))
  }
}

/** The `{text, isError}` of each call in the conversation's log that its tool answered, by call ID. */
export async function toolResults(conversation) {
  const events = (await conversation.history()).filter(({ type }) => type === 'tool/result')
  const answers = events.filter(({ data }) => !CUT_OFF.test(data.error?.code))
  return new Map(answers.map(({ data: { message } }) => [message.source.callId, resultOf(message)]))
}

/** Runs `send`, and waits until the model is prompted with `text`. This spares DSH a read of its whole log. */
export async function untilPrompted(model, text, send) {
  let seen
  model.once(
    ({ prompt }) => prompt.includes(text),
    () => void (seen = true),
  )
  await send()
  await until(() => seen, `the model to be given "${text}"`, PATIENCE_MS)
}
