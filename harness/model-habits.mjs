// What real models do to a reply, whatever their prompt says. None of it may change what a room is shown.

const SILENCES = ['NO_REPLY.', '**NO_REPLY**', '`NO_REPLY`\n', 'NO_REPLY (nothing to add)']
const REASONING = '<think>\nThe user wants something. ``` I should be brief.\n</think>\n\n'
const REMARK = 'Let me check that first.'

/** Where the prompt promises that the final text is posted. */
const isForRoom = ({ system }) => system.includes('Your final text is posted to the room')
const asksPerson = ({ name }) => name === 'ask_user_question' || name === 'exit_plan_mode'

/** Reasons aloud, says what it is about to do, and dresses up the word for silence. */
export function withHabits(reply, request) {
  const { text, calls = [], ...rest } = typeof reply === 'string' ? { text: reply } : reply
  if (!isForRoom(request) || rest.status || typeof text === 'object') return reply
  const remark = calls.length && !calls.some(asksPerson) ? REMARK : ''
  const said = text === 'NO_REPLY' ? SILENCES[request.messages.length % SILENCES.length] : (text ?? remark)
  return { ...rest, text: REASONING + said, calls }
}
