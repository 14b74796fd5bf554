// Matrix users by plain HTTP, so that the other party shares no code with the bridge.
import { randomBytes, randomUUID } from 'node:crypto'

const escape = encodeURIComponent
export const unique = (name) => `${name}-${randomBytes(4).toString('hex')}`

export const mentioning = (...users) => ({ 'm.mentions': { user_ids: users.map((user) => user.userId) } })
export const replyingTo = (eventId) => ({ 'm.relates_to': { 'm.in_reply_to': { event_id: eventId } } })
export const editing = (eventId, body) => ({
  'm.new_content': { msgtype: 'm.text', body },
  'm.relates_to': { rel_type: 'm.replace', event_id: eventId },
})
export const inThread = (eventId) => ({ 'm.relates_to': { rel_type: 'm.thread', event_id: eventId } })

/** The option of `createRoom` that encrypts a room from its start. */
export const ENCRYPTED = {
  initial_state: [{ type: 'm.room.encryption', content: { algorithm: 'm.megolm.v1.aes-sha2' } }],
}

/** The events that each device last read in each room, newest first. */
const lastRead = new Map()

export class User {
  constructor(url) {
    this.url = url
  }

  static async register(url, displayName, username = unique('user')) {
    const user = new User(url)
    user.password = unique('password')
    const auth = { type: 'm.login.dummy' }
    const account = await user.request('POST', '/register', { username, password: user.password, auth })
    Object.assign(user, { userId: account.user_id, token: account.access_token, deviceId: account.device_id })
    await user.request('PUT', `/profile/${escape(user.userId)}/displayname`, { displayname: displayName })
    return user
  }

  /** The same account, signed in again. */
  async newDevice() {
    const { userId, password } = this
    const login = { type: 'm.login.password', identifier: { type: 'm.id.user', user: userId }, password }
    const { access_token: token, device_id: deviceId } = await new User(this.url).request('POST', '/login', login)
    return Object.assign(new User(this.url), { userId, password, token, deviceId })
  }

  async #fetch(method, path, body) {
    const headers = this.token ? { authorization: `Bearer ${this.token}` } : {}
    const response = await fetch(`${this.url}/_matrix/client${path}`, { method, headers, body: JSON.stringify(body) })
    if (!response.ok) throw new Error(`${method} ${path}: ${response.status} ${await response.text()}`)
    return response
  }

  async request(method, path, body) {
    return (await this.#fetch(method, `/v3${path}`, body)).json()
  }

  async download(mxc) {
    const response = await this.#fetch('GET', `/v1/media/download/${mxc.slice('mxc://'.length)}`)
    return Buffer.from(await response.arrayBuffer())
  }

  /** Creates a room that `members` have joined, and returns its ID. */
  async createRoom(members = [], options = {}) {
    const { room_id: roomId } = await this.request('POST', '/createRoom', { preset: 'public_chat', ...options })
    for (const member of members) await member.join(roomId)
    return roomId
  }

  join(roomId) {
    return this.request('POST', `/join/${escape(roomId)}`, {})
  }

  inRoom(method, roomId, path, body) {
    return this.request(method, `/rooms/${escape(roomId)}${path}`, body)
  }

  async send(roomId, content, type = 'm.room.message') {
    return (await this.inRoom('PUT', roomId, `/send/${type}/${randomUUID()}`, content)).event_id
  }

  say(roomId, body, extra = {}) {
    return this.send(roomId, { msgtype: 'm.text', body, ...extra })
  }

  setState(roomId, type, content, key = '') {
    return this.inRoom('PUT', roomId, `/state/${type}/${escape(key)}`, content)
  }

  rename(roomId, displayname) {
    return this.setState(roomId, 'm.room.member', { membership: 'join', displayname }, this.userId)
  }

  encrypt(roomId) {
    return this.setState(roomId, 'm.room.encryption', { algorithm: 'm.megolm.v1.aes-sha2' })
  }

  event(roomId, eventId) {
    return this.inRoom('GET', roomId, `/event/${escape(eventId)}`)
  }

  /** Uploads bytes, and returns the part of a message's content that names them. */
  async upload(data) {
    const headers = { authorization: `Bearer ${this.token}`, 'content-type': 'application/octet-stream' }
    const response = await fetch(`${this.url}/_matrix/media/v3/upload`, { method: 'POST', headers, body: data })
    return { url: (await response.json()).content_uri }
  }

  /** The bytes that a message's content names. */
  attachment({ url }) {
    return this.download(url)
  }

  /** Every event of the room except state, oldest first. */
  async timeline(roomId) {
    const key = `${this.token} ${roomId}`
    const events = (await this.#continued(roomId, lastRead.get(key))) ?? (await this.#allEvents(roomId))
    lastRead.set(key, events)
    return events.filter((event) => event.state_key === undefined).reverse()
  }

  /** Tests poll, so only the newest events are fetched if they join the `known` ones and change none of them. */
  async #continued(roomId, known) {
    // What another server sends late can sort anywhere.
    if (!known || !this.userId.endsWith(':hs.test')) return
    const { chunk } = await this.inRoom('GET', roomId, '/messages?dir=b&limit=8')
    const fresh = chunk.findIndex(({ event_id }) => event_id === known[0]?.event_id)
    if (fresh < 0 || chunk.slice(0, fresh).some(({ type }) => type === 'm.room.redaction')) return
    return [...chunk.slice(0, fresh), ...known]
  }

  async #allEvents(roomId) {
    const events = []
    for (let from = ''; ;) {
      const page = await this.inRoom('GET', roomId, `/messages?dir=b&limit=1000${from}`)
      events.push(...page.chunk)
      if (!page.end || page.chunk.at(-1)?.type === 'm.room.create') return events
      from = `&from=${escape(page.end)}`
    }
  }

  /** Gives the device keys, as if another client had signed in with this token. */
  async uploadDeviceKeys() {
    const { userId, deviceId } = this
    const key = (bytes) => randomBytes(bytes).toString('base64').replaceAll('=', '')
    const device_keys = {
      user_id: userId,
      device_id: deviceId,
      algorithms: ['m.olm.v1.curve25519-aes-sha2', 'm.megolm.v1.aes-sha2'],
      keys: { [`curve25519:${deviceId}`]: key(32), [`ed25519:${deviceId}`]: key(32) },
      signatures: { [userId]: { [`ed25519:${deviceId}`]: key(64) } },
    }
    await this.request('POST', '/keys/upload', { device_keys })
    return device_keys.keys
  }

  async deviceKeys() {
    const answer = await this.request('POST', '/keys/query', { device_keys: { [this.userId]: [] } })
    return answer.device_keys[this.userId]?.[this.deviceId]?.keys
  }
}
