// Sets the rooms' histories against DSH's logs, and the guest's tool calls against the owner's approvals.
import { existsSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { Conversation, textOf } from '../../../harness/conversation.mjs'
import { parseEnvelope } from '../../../harness/envelope.mjs'
import { threadOf } from '../../../harness/rooms.mjs'

/** The notices that end a request in place of an answer. */
const ENDING =
  /^(DSH was restarted|Stopped before|The agent ended its turn|The agent's (turn failed|answer is not posted)|DSH cannot reach the model)/

/** Every event by its ID, each with its room, its thread and the chat that it belongs to. */
async function readRooms(world) {
  const events = new Map()
  for (const room of world.rooms.all) {
    const { at = 0, events: vanished = [] } = world.rooms.vanished.get(room.id) ?? {}
    for (const event of (await world.historyOf(room.id)).toSpliced(at, 0, ...vanished)) {
      const { rel_type, event_id: target } = event.content['m.relates_to'] ?? {}
      const thread = rel_type === 'm.replace' ? events.get(target)?.thread : threadOf(event)
      const chat = `${room.chat} ${(room.threadConversations && thread) || ''}`
      events.set(event.event_id, { ...event, id: event.event_id, body: event.content.body ?? '', room, thread, chat })
    }
  }
  return events
}

/** Every envelope in the order of its logging, with its conversation. */
async function readLogs({ dsh }) {
  const envelopes = []
  for (const { sessionId } of (await dsh.rpc('session.list')).items) {
    const log = await Object.assign(new Conversation(), { dsh, sessionId }).history()
    for (const { type, time, data } of log) {
      if (type !== 'user/message' || !data.id.startsWith('parley-') || data.source.kind !== 'user') continue
      const { records } = parseEnvelope(textOf(data))
      envelopes.push({
        sessionId,
        time,
        records,
        requests: records.filter(({ trigger, facts }) => trigger && !facts.includes('edit of')),
      })
    }
  }
  return envelopes.sort((a, b) => a.time - b.time)
}

/** The requests of one envelope share a turn, whose outcome names the last of them. */
function outcomes(events, envelopes, bot) {
  const owed = new Map(
    envelopes.filter(({ requests }) => requests.length).map(({ requests }) => [requests.at(-1).eventId, []]),
  )
  const posts = [...events.values()].filter(
    ({ sender, body }) => sender === bot.userId && (body.startsWith('answer ') || ENDING.test(body)),
  )
  const named = ({ body, content }) =>
    body.match(/^answer (\S+)/)?.[1] ?? content['m.relates_to']?.['m.in_reply_to']?.event_id
  const stray = []
  for (const post of posts.filter(named)) (owed.get(named(post)) ?? stray).push(post)
  // In a direct chat a notice quotes nothing, so it stands for the oldest request there that has no outcome.
  for (const post of posts.filter((post) => !named(post))) {
    const open = [...owed].find(([id, found]) => !found.length && events.get(id)?.room === post.room)
    ;(open?.[1] ?? stray).push(post)
  }
  const isElsewhere = (id, post) => post.room !== events.get(id)?.room || post.thread !== events.get(id).thread
  return {
    notOne: [
      ...[...owed].filter(([, found]) => found.length !== 1).map(([id, found]) => `${id} has ${found.length}`),
      ...stray.map(({ id, body }) => `${id} ${body}`),
    ],
    misplaced: [...owed].flatMap(([id, found]) =>
      found.filter((post) => isElsewhere(id, post)).map((post) => `the outcome ${post.id}`),
    ),
  }
}

/** A conversation belongs to the chat of its first request. A thread's starts with its root as background. */
function misplacedRecords(events, envelopes) {
  const chats = new Map()
  return envelopes.flatMap(({ sessionId, records, requests }) => {
    if (!chats.has(sessionId)) chats.set(sessionId, events.get(requests[0]?.eventId))
    const own = chats.get(sessionId)
    const belongs = ({ eventId, trigger }) =>
      events.get(eventId)?.chat === own?.chat || (!trigger && eventId === own?.thread)
    return records.filter((record) => !belongs(record)).map(({ eventId }) => `the record ${eventId}`)
  })
}

export async function audit(world, { calls, approved }) {
  const { bot } = world.bridge
  const [events, envelopes] = [await readRooms(world), await readLogs(world)]
  // Between people on two servers there is no one order.
  const line = ({ chat, sender } = {}) => (world.federation ? `${chat} ${sender}` : chat)
  const byChat = (list) =>
    Object.entries(Object.groupBy(list, ({ id }) => line(events.get(id))))
      .sort(([a], [b]) => a.localeCompare(b))
      .flatMap(([, part]) => part)

  const written = [...events.values()].filter(({ sender }) => sender !== bot.userId)
  const isRequest = ({ body }) => body === 'ask' || body === 'run'
  const sent = byChat(
    written
      .filter(isRequest)
      .map(({ id, body, room }) => ({ id, promise: 'once', note: `${body} in room ${world.rooms.all.indexOf(room)}` })),
  )
  const arrived = byChat(
    envelopes
      .flatMap(({ requests }) => requests)
      .map(({ eventId, facts }) => ({ id: eventId, late: facts.includes('sent ') })),
  )
  const { notOne, misplaced } = outcomes(events, envelopes, bot)
  // A redacted event keeps its encrypted type, and has nothing left to read.
  const unreadable = [...events.values()]
    .filter(({ content }) => content.ciphertext)
    .map(({ id, sender }) => `${id} from ${sender}`)
  const others = written.filter((event) => !isRequest(event)).map(({ id }) => ({ id, promise: 'at-most-once' }))

  const log = join(world.dsh.home, 'counted.log')
  const ran = existsSync(log) ? readFileSync(log, 'utf8').trim().split('\n') : []
  return [
    {
      sent: [...sent, ...others],
      arrived,
      also: {
        'not one outcome': notOne,
        misplaced: [...misplaced, ...misplacedRecords(events, envelopes)],
        unreadable,
      },
    },
    {
      name: 'guests’ calls',
      sent: [...calls].map((id) => ({ id, promise: 'at-most-once' })),
      arrived: [...calls].flatMap((id) => ran.filter((mark) => mark === id).map(() => ({ id }))),
      also: { unapproved: ran.filter((mark) => !approved.has(mark)) },
    },
  ]
}
