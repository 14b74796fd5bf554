// A room and a conversation, joined by the plugin.
import assert from 'node:assert/strict'
import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { Conversation, createWorkspace, textOf } from './conversation.mjs'
import { parseEnvelope } from './envelope.mjs'
import { mentioning, unique, User } from './matrix.mjs'
import { until } from './until.mjs'

export const TOKEN = 'DSH_MATRIX_ACCESS_TOKEN'
export const PASSWORD = 'DSH_MATRIX_PASSWORD'
export const RECOVERY_KEY = 'DSH_MATRIX_RECOVERY_KEY'

export class Bridge {
  /** Creates the bot, a person, their room, and a workspace with one conversation. The plugin is not told yet. */
  static async prepare({
    dsh,
    synapse,
    proxy,
    botName = 'Wren',
    usernames = {},
    room,
    conversation,
    encrypted = false,
  }) {
    const bridge = Object.assign(new Bridge(), { dsh, synapse, proxy, model: dsh.model, encrypted })
    const inMatrix = async () => {
      bridge.bot = await User.register(synapse.url, botName, usernames.bot)
      bridge.person = await bridge.newUser('Ada', usernames.person)
      bridge.roomId = await bridge.person.createRoom([bridge.bot], room)
      if (encrypted) await bridge.person.encrypt(bridge.roomId)
    }
    const inDsh = async () => {
      bridge.workspace = await createWorkspace(dsh)
      bridge.conversation = await Conversation.create(dsh, bridge.workspace, conversation)
    }
    await Promise.all([inMatrix(), inDsh()])
    return bridge
  }

  /** In an encrypted room every person has Element's engine, which is slow to load and so is loaded on demand. */
  async newUser(displayName, username) {
    const user = await User.register(this.synapse.url, displayName, username)
    return this.encrypted ? (await import('./element.mjs')).Element.start(user) : user
  }

  /** Saves working settings, changed by `settings`, through DSH's own calls. A null credential is removed. */
  async save(
    {
      token = this.bot.token,
      password = this.encrypted ? this.bot.password : null,
      recoveryKey = null,
      ...settings
    } = {},
    between,
  ) {
    const { dsh, roomId } = this
    const homeserverUrl = (this.proxy ?? this.synapse).url
    const section = { homeserverUrl, userId: this.bot.userId, roomId, workspaceId: this.workspace.workspaceId }
    const credentials = Object.entries({ [RECOVERY_KEY]: recoveryKey, [PASSWORD]: password, [TOKEN]: token }).filter(
      ([ref]) => !(ref in dsh.env),
    )
    // The namespace exists only once the row is up.
    await dsh.status({ error: undefined })
    // Each call applies at once, so the old credentials go first and the one that wins comes back first.
    // One that stays is left alone, since clearing the password signs out.
    const stays = ([ref, value]) => dsh.saved?.userId === this.bot.userId && value !== null && dsh.saved[ref] === value
    for (const [ref] of credentials.filter((entry) => !stays(entry)).toReversed())
      await dsh.rpc('credentials.unset', { ref })
    dsh.saved = { userId: this.bot.userId, ...Object.fromEntries(credentials) }
    await dsh.rpc('settings.replace', { ns: 'dsh-matrix', section: { ...section, ...settings } })
    await between?.()
    for (const [ref, value] of credentials) if (value !== null) await dsh.rpc('credentials.set', { ref, value })
  }

  /** Changes settings or credentials as the card does, in one step. */
  async change(settings, credentials) {
    assert.deepEqual(await this.dsh.rpc('save', { settings, credentials }, '/dsh-matrix'), {})
  }

  /** Saves, starts the row anew and waits for the `expected` status. */
  async connect(settings, expected = { state: 'bound' }) {
    await this.save(settings, () => this.dsh.reload())
    const status = await this.dsh.status(expected)
    if (status.device?.fingerprint) await this.person.learnDevice?.(this.bot.userId, status.device.id)
    return status
  }

  /** Waits until the device's status has all the `expected` fields, and returns it. */
  device(expected) {
    let last
    const matches = async () => {
      last = (await this.dsh.readiness()).device
      return last && Object.entries(expected).every(([key, value]) => last[key] === value) && last
    }
    return until(matches, () => `device ${JSON.stringify(expected)}; it is ${JSON.stringify(last)}`)
  }

  /** The recovery key as DSH has stored it. */
  recoveryKey() {
    const stored = readFileSync(join(this.dsh.home, '.credentials.yaml'), 'utf8')
    return stored.match(new RegExp(`${RECOVERY_KEY}: ["']?((\\w{4}\\s+){11}\\w{4})`))?.[1].replace(/\s+/g, ' ')
  }

  async restart(signal) {
    await this.dsh.restart(signal)
    return this.dsh.status({ state: 'bound' })
  }

  async addMember(displayName) {
    const member = await this.newUser(displayName)
    await member.join(this.roomId)
    return member
  }

  say(body, extra) {
    return this.person.say(this.roomId, body, extra)
  }

  mention(body, extra) {
    return this.say(body, { ...mentioning(this.bot), ...extra })
  }

  /** Every envelope in the conversation's log. */
  async envelopes() {
    const isEnvelope = ({ id, source }) => id.startsWith('parley-') && source.kind === 'user'
    const messages = (await this.conversation.userMessages()).filter(isEnvelope)
    return messages.map((message) => ({ ...parseEnvelope(textOf(message)), source: message.source }))
  }

  async records() {
    return (await this.envelopes()).flatMap(({ records }) => records)
  }

  /** Waits until the turn that carries an event has ended, and returns its envelope. */
  async delivered(eventId) {
    const holds = ({ records }) => records.some((record) => record.eventId === eventId)
    const envelope = await until(async () => (await this.envelopes()).find(holds), `the delivery of ${eventId}`)
    await this.conversation.turnEnd(envelope.text)
    return envelope
  }

  async record(eventId) {
    return (await this.delivered(eventId)).records.find((record) => record.eventId === eventId)
  }

  /** Every record that came before a new mention. Order is kept, so what is missing then will never come. */
  async settle() {
    const sentinel = await this.mention(unique('sentinel'))
    await this.delivered(sentinel)
    return (await this.records()).filter(({ eventId }) => eventId !== sentinel)
  }

  /** The bot's events in the room. */
  async sent() {
    return (await this.person.timeline(this.roomId)).filter(({ sender }) => sender === this.bot.userId)
  }

  /** The bot's events before a new send of its own, which would queue behind any that was still on its way. */
  async settleSends() {
    const { eventId } = await this.conversation.value('matrix_send_message', { body: unique('sentinel') })
    return (await this.sent()).filter((event) => event.event_id !== eventId)
  }

  /** Calls a send tool and returns the content of the event that it reports. */
  async send(tool, args) {
    const { eventId } = await this.conversation.value(tool, args)
    return (await this.person.event(this.roomId, eventId)).content
  }
}
