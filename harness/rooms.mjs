// An agent with an owner and no main room, and the rooms that it is invited to.
import { Conversation } from './conversation.mjs'
import { prepared } from './fixture.mjs'
import { ENCRYPTED, mentioning, replyingTo, unique } from './matrix.mjs'
import { until } from './until.mjs'

/** Answers each `ask-…` in its prompt with `re ask-…`, as its final text. */
export const echo = ({ prompt }) =>
  prompt
    .match(/\bask-\w+/g)
    ?.map((word) => `re ${word}`)
    .at(-1)

/** A reply of the model's that calls one tool, after saying `text`. */
export const calling = (name, args = {}, text) => ({ text, calls: [{ name, args }] })

/** A reply that says how the last tool call went. */
export const reporting = ({ results }) => `result: ${results.at(-1).text}`

/** Scripts the rounds of a goal: one for each of `replies`, then one that makes `change` to it and says `closing`. */
export function scriptGoal(model, objective, { replies = [], change = { action: 'complete' }, closing }) {
  const isRound = ({ prompt }) => prompt.includes(objective) && /round/i.test(prompt)
  for (const reply of [...replies, calling('get_goal')]) model.once(isRound, reply)
  model.once(
    ({ results }) => results.at(-1)?.text.includes(objective),
    ({ results }) => {
      const { id, revision } = JSON.parse(results.at(-1).text).goal
      model.once(() => true, closing)
      return calling('update_goal', { goal_id: id, revision, ...change })
    },
  )
}

export const threadOf = ({ content }) => {
  const relation = content['m.relates_to']
  return relation?.rel_type === 'm.thread' ? relation.event_id : undefined
}

export class Room {
  #taken = new Set()

  constructor(bridge, id) {
    Object.assign(this, { bridge, id })
  }

  /** The owner makes a room and invites the agent. It need not have joined when this returns. */
  static async invite(bridge, { by = bridge.person, ...options } = {}) {
    const id = await by.createRoom([], {
      preset: 'private_chat',
      invite: [bridge.bot.userId],
      ...(bridge.encrypted && ENCRYPTED),
      ...options,
    })
    const room = new Room(bridge, id)
    await room.#meet(by)
    return room
  }

  static async served(bridge, options) {
    const room = await Room.invite(bridge, options)
    await room.status({ state: 'bound' })
    return room
  }

  async #meet(user) {
    if (!user.crypto) return
    await until(() => user.crypto.isEncryptionEnabledInRoom(this.id))
    await until(() =>
      ['invite', 'join'].includes(user.client.getRoom(this.id).getMember(this.bridge.bot.userId)?.membership),
    )
    await user.learnDevice(this.bridge.bot.userId, this.bridge.deviceId)
  }

  /** Adds a member who is no owner. */
  async admit(displayName, username) {
    const member = await this.bridge.newUser(displayName, username)
    await this.bridge.person.inRoom('POST', this.id, '/invite', { user_id: member.userId })
    await member.join(this.id)
    await this.#meet(member)
    return member
  }

  /** Waits until the room's status has all the `expected` fields, and returns it. */
  status(expected = {}) {
    let last
    const matches = async () => {
      last = (await this.bridge.dsh.readiness().catch(() => ({}))).rooms?.find(({ roomId }) => roomId === this.id)
      return last && Object.entries(expected).every(([key, value]) => last[key] === value) && last
    }
    return until(matches, () => `a room with ${JSON.stringify(expected)}; it is ${JSON.stringify(last)}`)
  }

  say(body, extra, by = this.bridge.person) {
    return by.say(this.id, body, extra)
  }

  /** Mentions the agent with a new `ask-…` word, and returns that. */
  async pose(extra, by) {
    const word = unique('ask')
    await this.say(word, { ...mentioning(this.bridge.bot), ...extra }, by)
    return word
  }

  /** Mentions the agent, whose model then gives these replies in turn. Returns the trigger's event ID. */
  async request(replies, extra, by) {
    const word = unique('task')
    this.bridge.model.script(word, ...replies)
    return this.say(word, { ...mentioning(this.bridge.bot), ...extra }, by)
  }

  /** Waits for the answer to a new question, and returns the model's request and the answer's event. */
  async ask(extra, by) {
    const word = await this.pose(extra, by)
    const answer = await this.next(new RegExp(`^re ${word}$`))
    return { word, answer, request: this.bridge.model.requests.find(({ prompt }) => prompt.includes(word)) }
  }

  /** The next approval or question that matches, with `answer(words, by)` in the way that this room needs. */
  async prompt(pattern = /^Approve /) {
    const post = await this.next(pattern)
    const code = post.content.body.match(/To answer, send "?(\w{4}) /)?.[1]
    const answer = (words, by) =>
      code ? this.say(`${code} ${words}`, {}, by) : this.say(words, replyingTo(post.event_id), by)
    return { ...post, code, answer }
  }

  /** The next poll, as Element reads it, with `vote(label, by)`. */
  async poll() {
    const { PollStartEvent } = await import('matrix-js-sdk/lib/extensible_events_v1/PollStartEvent.js')
    const { PollResponseEvent } = await import('matrix-js-sdk/lib/extensible_events_v1/PollResponseEvent.js')
    const isFresh = ({ event_id, type }) => type.endsWith('.poll.start') && !this.#taken.has(event_id)
    const event = await until(async () => (await this.sent()).find(isFresh), 'a poll')
    this.#taken.add(event.event_id)
    const { question, answers } = new PollStartEvent(event)
    const vote = (label, by = this.bridge.person, pollId = event.event_id) => {
      const { type, content } = PollResponseEvent.from([answers.find((it) => it.text === label).id], pollId).serialize()
      return by.send(this.id, content, type)
    }
    const endsIt = ({ type, content }) =>
      type.endsWith('.poll.end') && content['m.relates_to'].event_id === event.event_id
    const ended = () => until(async () => (await this.sent()).find(endsIt), 'the end of the poll')
    return { ...event, question: question.text, labels: answers.map(({ text }) => text), vote, ended }
  }

  async command(text, pattern, extra) {
    await this.say(text, extra)
    return (await this.next(pattern)).content.body
  }

  /** The agent's events. */
  async sent() {
    return (await this.bridge.person.timeline(this.id)).filter(({ sender }) => sender === this.bridge.bot.userId)
  }

  /** Without progress and the marks of waiting, which come or not by how slow the machine is. */
  async bodies() {
    const isLasting = ({ content }) => content.body && !content['m.new_content'] && !content.body.startsWith('⏳')
    return (await this.sent()).filter(isLasting).map(({ content }) => content.body)
  }

  /** What the agent has said and no call of `next` has returned, up to its answer to a new question. */
  async rest() {
    const { answer } = await this.ask()
    const taken = (await this.sent()).filter(({ event_id }) => this.#taken.has(event_id))
    const rest = await this.bodies()
    for (const { content } of taken) if (rest.includes(content.body)) rest.splice(rest.indexOf(content.body), 1)
    return rest.filter((body) => body !== answer.content.body)
  }

  /** The agent's oldest event that matches and has not been returned before. */
  async next(pattern, timeoutMs) {
    let sent = []
    const fresh = ({ event_id, content }) => !this.#taken.has(event_id) && pattern.test(content.body)
    const said = () =>
      `a post ${pattern}; the agent said ${JSON.stringify(sent.map(({ content }) => content.body?.slice(0, 200)))}`
    const event = await until(async () => (sent = await this.sent()).find(fresh), said, timeoutMs)
    this.#taken.add(event.event_id)
    return event
  }

  async conversation() {
    const { sessionId } = await until(async () => (await this.status()).sessionId && this.status())
    return Object.assign(new Conversation(), { dsh: this.bridge.dsh, sessionId })
  }
}

/** `bridge.room` is a direct chat that the agent was in before it had an owner. */
export async function owned(t, { settings, ...options } = {}) {
  const bridge = await prepared(t, { conversation: { blank: true }, ...options })
  await bridge.person.crossSign?.()
  bridge.model.handler = echo
  const status = await bridge.connect({ roomId: '', owners: [bridge.person.userId], ...settings })
  bridge.deviceId = status.device.id
  bridge.room = new Room(bridge, bridge.roomId)
  await bridge.room.status({ state: 'bound' })
  return bridge
}

/** DSH's conversations in a workspace that have had a turn. */
export async function conversationsIn({ dsh }, { path }) {
  return (await dsh.rpc('session.list')).items.filter(({ cwd, blank }) => cwd === path && !blank)
}
