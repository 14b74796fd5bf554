// An owner and a guest ask in eight rooms, and the model answers each request by its event ID.
import { parseEnvelope } from '../../../harness/envelope.mjs'
import { editing, inThread, mentioning, replyingTo } from '../../../harness/matrix.mjs'
import { audit } from './audit.mjs'
import { insist, Rooms } from './rooms.mjs'

/** Each kind as often as it is listed. */
const DECK = Object.entries({ ask: 30, thread: 10, guest: 8, run: 5, edit: 6, chatter: 38, new: 2 }).flatMap(
  ([kind, weight]) => Array(weight).fill(kind),
)
const ROUNDS_PER_INVITATION = 30
const ROUNDS_PER_SAVE = 4

/** The last message that opened a turn, and whether a tool has been called since. */
function lastRequest({ messages }) {
  for (let at = messages.length - 1; at >= 0; at--) {
    const { role, text } = messages[at]
    // After a turn that was cut off, 0.2.1 joins its message and the next one.
    const newest = role === 'user' ? text.split(/(?<=\S)(?=\[matrix )/).at(-1) : ''
    const envelope = newest.match(/^\[matrix [^]*\[\/matrix\]/m)?.[0]
    const request =
      envelope &&
      parseEnvelope(envelope).records.findLast(({ trigger, facts }) => trigger && !facts.includes('edit of'))
    if (request) return { ...request, called: messages.slice(at).some(({ role }) => role === 'tool') }
  }
}

/** The owner approves three of the guest's calls in four. */
function approve({ owner, bot }, random, approved) {
  const answered = new Set()
  const consider = (event) => {
    const { body = '' } = event.getContent()
    const mark = body.startsWith('Approve ') && body.match(/\$[\w-]{43}/)?.[0]
    if (!mark || event.getSender() !== bot.userId || answered.has(event.getId())) return
    answered.add(event.getId())
    const word = random.below(4) ? 'yes' : 'no'
    if (word === 'yes') approved.add(mark)
    const code = body.match(/To answer, send "?(\w{4}) /)?.[1]
    void insist(() =>
      owner.say(event.getRoomId(), code ? `${code} ${word}` : word, code ? {} : replyingTo(event.getId())),
    )
  }
  owner.client.on('Room.timeline', consider).on('Event.decrypted', consider)
}

async function start(world) {
  const { model, bot } = world.bridge
  const [random, think] = [world.random('team'), model.handler]
  const [calls, approved] = [new Set(), new Set()]
  model.handler = async (asked) => {
    await think()
    const { eventId, text, called } = lastRequest(asked) ?? {}
    if (called || !text?.startsWith('run')) return `answer ${eventId}`
    calls.add(eventId)
    return { calls: [{ name: 'counted', args: { mark: eventId } }] }
  }
  const rooms = (world.rooms = await Rooms.open(world))
  approve(rooms, world.random('approvals'), approved)

  async function write(room, kind) {
    const by = room.guest && ['guest', 'run'].includes(kind) ? rooms.guest : rooms.owner
    const say = (body, extra) => insist(() => by.say(room.id, body, extra))
    if (kind === 'new') return say('!new')
    if (kind === 'chatter' && room.guest) return say('chatter')
    if (kind === 'edit' && room.last)
      return say('* ask again', { ...editing(room.last, 'ask again'), ...mentioning(bot) })
    const id = await say(by === rooms.guest && kind === 'run' ? 'run' : 'ask', {
      ...mentioning(bot),
      ...(kind === 'thread' && room.root && inThread(room.root)),
    })
    if (by === rooms.owner) room.last = id
    if (kind === 'ask' && (!room.root || !random.below(10))) room.root = id
  }

  let [round, upgraded] = [0, false]
  return {
    async send(count, done) {
      if (done >= 0.5 && !upgraded) await rooms.upgrade().then(() => (upgraded = true))
      if (round % ROUNDS_PER_INVITATION === 2) await rooms.replace(1 + random.below(rooms.current.length - 1))
      if (round++ % ROUNDS_PER_SAVE === 1)
        await rooms.save('*', { markdown: !random.below(2), typing: !random.below(2) })
      for (; count > 0; count--) await write(random.pick(rooms.current), random.pick(DECK))
    },
    drain: () => rooms.settle(),
    audit: () => audit(world, { calls, approved }),
  }
}

export const teamRequests = { name: 'requests', share: 1, start }
