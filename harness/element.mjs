// A Matrix user on matrix-js-sdk with its Rust crypto, which is Element's own engine.
import assert from 'node:assert/strict'
import { createCipheriv, createHash, randomBytes } from 'node:crypto'
import { createRequire } from 'node:module'
import { pathToFileURL } from 'node:url'
import { createClient, MatrixEvent } from 'matrix-js-sdk'
import { logger as globalLogger } from 'matrix-js-sdk/lib/logger.js'
import { User } from './matrix.mjs'
import { until } from './until.mjs'

globalLogger.disableAll()
const quiet = () => {}
export const silentLogger = {
  trace: quiet,
  debug: quiet,
  info: quiet,
  warn: quiet,
  error: quiet,
  getChild: () => silentLogger,
}

globalLogger.getChild = () => silentLogger

const unpadded = (bytes) => bytes.toString('base64').replaceAll('=', '')
const sha256 = (bytes) => unpadded(createHash('sha256').update(bytes).digest())
// Counter mode is its own inverse.
const aes = (key, iv, bytes) => createCipheriv('aes-256-ctr', key, iv).update(bytes)

/**
 * matrix-js-sdk 42.3.0 tells its machine of no one-time keys with every to-device batch, so it uploads 50 more each
 * time until Synapse refuses at 500. This reports a full stock instead; real counts still pass.
 */
export function keepKeyCount(crypto) {
  const receive = crypto.receiveSyncChanges.bind(crypto)
  const stocked = new Map([['signed_curve25519', 50]])
  crypto.receiveSyncChanges = (changes) =>
    receive({ ...changes, oneTimeKeysCounts: changes.oneTimeKeysCounts ?? stocked })
}

const running = new Set()
/** So that polling a room decrypts each event once. */
const decrypted = new WeakMap()

export class Element extends User {
  /** Runs the engine on `user`'s device. */
  static async start(user) {
    const element = Object.assign(new Element(), user)
    const { url: baseUrl, userId, deviceId, token: accessToken } = user
    const getSecretStorageKey = async ({ keys }) => [Object.keys(keys)[0], element.storageKey]
    const options = {
      baseUrl,
      userId,
      deviceId,
      accessToken,
      logger: silentLogger,
      cryptoCallbacks: { getSecretStorageKey },
    }
    element.client = createClient(options)
    running.add(element.client)
    await element.client.initRustCrypto({ useIndexedDB: false })
    keepKeyCount(element.crypto)
    // Stopping frees the machine under whatever still uses it, which then rejects with nobody to catch it.
    element.crypto.olmMachine.close = quiet
    await element.client.startClient({ pollTimeout: 5000 })
    await until(async () => element.client.isInitialSyncComplete() && (await user.deviceKeys()))
    return element
  }

  /** Another device of `user`'s. */
  static async signIn(user) {
    return Element.start(await user.newDevice())
  }

  static stopAll() {
    for (const client of running) client.stopClient()
    running.clear()
  }

  get crypto() {
    return this.client.getCrypto()
  }

  /** Makes a new identity that signs this device. */
  crossSign() {
    const auth = {
      type: 'm.login.password',
      identifier: { type: 'm.id.user', user: this.userId },
      password: this.password,
    }
    return this.crypto.bootstrapCrossSigning({
      setupNewCrossSigning: true,
      authUploadDeviceSigningKeys: (send) => send(auth),
    })
  }

  /** Sets up the identity, secret storage and backup as Element's "set up recovery" does, and returns the key. */
  async setUpRecovery() {
    await this.crossSign()
    const key = await this.crypto.createRecoveryKeyFromPassphrase()
    this.storageKey = key.privateKey
    await this.crypto.bootstrapSecretStorage({ setupNewKeyBackup: true, createSecretStorageKey: async () => key })
    return key.encodedPrivateKey
  }

  /** Waits until the engine knows a device, so that the next message is encrypted for it. */
  learnDevice(userId, deviceId) {
    const known = async () => {
      await this.#meetMembers()
      return this.crypto.getDeviceVerificationStatus(userId, deviceId)
    }
    return until(known, `${this.userId} to know device ${deviceId}`)
  }

  async #meetMembers() {
    for (const room of this.client.getRooms()) if (room.hasEncryptionStateEvent()) this.crypto.prepareToEncrypt(room)
  }

  async join(roomId) {
    await super.join(roomId)
    await until(() => this.client.getRoom(roomId)?.getMyMembership() === 'join')
  }

  async encrypt(roomId) {
    await super.encrypt(roomId)
    await until(() => this.crypto.isEncryptionEnabledInRoom(roomId))
  }

  async send(roomId, content, type = 'm.room.message') {
    await until(() => this.client.getRoom(roomId))
    return (await this.client.sendEvent(roomId, type, content)).event_id
  }

  /** The event with its clear type and content, and `wire`, the event as the server has it. */
  async decrypt(wire) {
    if (wire.type !== 'm.room.encrypted' || !wire.content.ciphertext) return wire
    const attempt = async () => {
      const event = new MatrixEvent(structuredClone(wire))
      await this.client.decryptEventIfNeeded(event)
      return (
        !event.isDecryptionFailure() && { ...wire, type: event.getType(), content: event.getOriginalContent(), wire }
      )
    }
    return until(attempt, `${this.userId} to decrypt ${wire.event_id}`)
  }

  async event(roomId, eventId) {
    return this.decrypt(await super.event(roomId, eventId))
  }

  async timeline(roomId) {
    const events = []
    for (const event of await super.timeline(roomId)) {
      if (!decrypted.has(event)) decrypted.set(event, await this.decrypt(event))
      events.push(decrypted.get(event))
    }
    return events
  }

  async upload(data) {
    const [key, iv] = [randomBytes(32), Buffer.concat([randomBytes(8), Buffer.alloc(8)])]
    const sealed = aes(key, iv, data)
    const jwk = { kty: 'oct', alg: 'A256CTR', ext: true, key_ops: ['encrypt', 'decrypt'], k: key.toString('base64url') }
    return {
      file: {
        ...(await super.upload(sealed)),
        v: 'v2',
        key: jwk,
        iv: unpadded(iv),
        hashes: { sha256: sha256(sealed) },
      },
    }
  }

  async attachment({ file }) {
    const sealed = await this.download(file.url)
    assert.deepEqual([file.v, file.hashes.sha256], ['v2', sha256(sealed)])
    return aes(Buffer.from(file.key.k, 'base64url'), Buffer.from(file.iv, 'base64'), sealed)
  }
}

/** The classes that the engine's own machine takes, for events that no client call would make. */
export const cryptoTypes = () =>
  import(
    pathToFileURL(
      createRequire(import.meta.resolve('matrix-js-sdk'))
        .resolve('@matrix-org/matrix-sdk-crypto-wasm')
        .replace(/\.cjs$/, '.mjs'),
    )
  )
