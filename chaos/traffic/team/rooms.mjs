// Eight rooms of an owner, half of them encrypted, and what people do to them beside asking.
import { existsSync, readdirSync, readFileSync, rmSync } from 'node:fs'
import { join } from 'node:path'
import { inJournal } from '../../../harness/journal.mjs'
import { ENCRYPTED, mentioning, User } from '../../../harness/matrix.mjs'
import { until } from '../../../harness/until.mjs'
import { PATIENCE_MS } from '../../agent.mjs'

const KINDS = [{ guest: false }, { guest: true }, { guest: true }, { guest: true, threadConversations: true }]
const UPGRADED = 5
const WINDOW = 3

/** A retry may do it twice, and then both count. */
export const insist = (step) =>
  until(
    () =>
      step().then(
        (result) => result ?? true,
        () => false,
      ),
    'a step to be taken',
    PATIENCE_MS,
  )

/** A kill in the middle of a save leaves DSH's lock, and DSH saves nothing until a person removes it. */
function removeDeadLocks({ home, child }) {
  for (const folder of [home, join(home, 'profiles/web')].filter(existsSync)) {
    const locks = readdirSync(folder).filter((name) => name.endsWith('.lock'))
    for (const lock of locks.map((name) => join(folder, name)))
      if (Number(readFileSync(lock, 'utf8')) !== child.pid) rmSync(lock)
  }
}

export class Rooms {
  /** Every room so far. An upgraded room has the `chat` of the one that it replaced. */
  all = []
  /** The eight that are in use. */
  current = []
  /** Events that the homeserver has lost, by room. */
  vanished = new Map()

  static async open(world) {
    const guest = await world.bridge.newUser('Bo', 'bo')
    const rooms = Object.assign(new Rooms(), { world, guest, owner: world.bridge.person, bot: world.bridge.bot })
    rooms.deviceId = (await world.bridge.device({ signed: true })).id
    for (const encrypted of [false, true])
      for (const kind of KINDS) rooms.current.push(await rooms.#invite({ ...kind, encrypted }))
    await rooms.settle()
    await world.federation?.loseMember(rooms)
    return rooms
  }

  async #invite(kind) {
    const { owner, bot } = this
    const id = await insist(() => owner.createRoom([], { preset: 'private_chat', ...(kind.encrypted && ENCRYPTED) }))
    if (kind.threadConversations) await this.save(id, { threadConversations: true })
    return this.#admit({ ...kind, id, chat: id }, bot)
  }

  /** The guest comes first, so that the room is never private and then not. It does not wait for the agent. */
  async #admit(room, bot) {
    const { owner, guest } = this
    const invite = ({ userId }) =>
      insist(() =>
        owner
          .inRoom('POST', room.id, '/invite', { user_id: userId })
          .catch((error) => (/already in/.test(error.message) ? true : Promise.reject(error))),
      )
    if (room.guest) await invite(guest).then(() => insist(() => guest.join(room.id)))
    await invite(bot)
    for (const user of room.guest ? [owner, guest] : [owner]) {
      const knows = (member) =>
        ['invite', 'join'].includes(user.client.getRoom(room.id)?.getMember(member.userId)?.membership)
      await until(() => knows(bot) && (!room.guest || knows(guest)), 'the members to be known', PATIENCE_MS)
      if (room.encrypted) await user.learnDevice(bot.userId, this.deviceId)
    }
    this.all.push(room)
    if (!room.encrypted) void this.#confirm(room.id)
    return room
  }

  /** Until then the owner is a guest there, whose requests past twenty an hour are only background. */
  #confirm(roomId) {
    const { dsh } = this.world
    return insist(async () => {
      if (!(await dsh.readiness()).rooms.some((room) => room.roomId === roomId)) return false
      await dsh.rpc('confirmRoom', { roomId }, '/dsh-matrix')
    })
  }

  save(roomId, settings) {
    const { dsh } = this.world
    return insist(() =>
      dsh.rpc('saveRoom', { roomId, settings }, '/dsh-matrix').catch((error) => {
        removeDeadLocks(dsh)
        throw error
      }),
    )
  }

  /** A new room takes over from one that then stays quiet. */
  async replace(index) {
    this.current[index] = await this.#invite({ ...this.current[index], last: undefined, root: undefined })
  }

  /** The room is quiet first, since an answer that is on its way may reach both rooms. */
  async upgrade() {
    const old = this.current[UPGRADED]
    await this.settle([old])
    const { replacement_room: id } = await insist(() =>
      this.owner.inRoom('POST', old.id, '/upgrade', { new_version: '11' }),
    )
    this.current[UPGRADED] = await this.#admit({ ...old, id, last: undefined, root: undefined }, this.bot)
    old.upgraded = true
  }

  /** Waits until a new request has its outcome in each room, and nothing else waits there. */
  async settle(rooms = this.all.filter(({ upgraded }) => !upgraded)) {
    const { owner, bot, world } = this
    const ids = await Promise.all(rooms.map(({ id }) => insist(() => owner.say(id, 'ask', mentioning(bot)))))
    let last
    const isQuiet = async () => {
      const { items } = await world.dsh.rpc('session.list')
      last = (await world.dsh.readiness()).rooms.filter(({ roomId }) => rooms.some(({ id }) => id === roomId))
      const isBusy = ({ counters, sessionId, threads }) =>
        counters.waiting + counters.sendsPending + counters.undecrypted ||
        items.some((item) => item.running && (threads || item.sessionId === sessionId))
      const isOwed = inJournal(
        world.dsh,
        'SELECT room_id FROM reply_due JOIN chat ON chat.id = chat JOIN room ON key = room',
      ).some(({ room_id }) => rooms.some(({ id }) => id === room_id))
      const isRead = ids.every((id) => inJournal(world.dsh, 'SELECT 1 FROM seen WHERE id = ?', id).length)
      return last.length === rooms.length && isRead && !isOwed && !last.some(isBusy)
    }
    // Twice, since the status and the journal are not read in one step.
    const staysQuiet = async () => (await isQuiet().catch(() => false)) && isQuiet().catch(() => false)
    await until(staysQuiet, () => `quiet rooms; they are ${JSON.stringify(last)}`, PATIENCE_MS * (world.stock ? 5 : 2))
  }

  /** In a plain room, since the people's own clients would lose keys with the backup. Gives the count of its events. */
  async talkBeforeRestore() {
    const [room] = this.current
    const before = (await this.world.historyOf(room.id)).length
    for (let count = 0; count < WINDOW; count++) await this.settle([room])
    const history = await this.world.historyOf(room.id)
    this.vanished.set(room.id, { at: before, events: history.slice(before) })
    return history.length - before
  }

  async talkAfterRestore(lost) {
    const plainly = Object.assign(new User(), { ...this.owner })
    for (let count = 0; count < WINDOW; count++) await plainly.say(this.current[0].id, 'ask', mentioning(this.bot))
    // The people's clients go on from their old positions, which must exist again.
    const elsewhere = await plainly.createRoom()
    for (let count = 0; count < lost; count++) await plainly.say(elsewhere, 'Filler.')
  }
}
