import { copyFileSync, globSync, rmSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { DatabaseSync } from 'node:sqlite'
import { freePort } from './loopback.mjs'
import { Child, scratch } from './process.mjs'
import { synapsePython } from './tools.mjs'

const SERVER_NAME = 'hs.test'

const unlimited = { per_second: 10_000, burst_count: 10_000 }

function configuration(folder, port, listeners) {
  return {
    server_name: SERVER_NAME,
    listeners: [
      { port, type: 'http', bind_addresses: ['127.0.0.1'], resources: [{ names: ['client', 'media', 'keys'] }] },
      ...listeners,
    ],
    database: { name: 'sqlite3', args: { database: join(folder, 'homeserver.db') } },
    media_store_path: join(folder, 'media'),
    // A fixed key saves the separate --generate-keys run.
    signing_key: `ed25519 test ${'A'.repeat(43)}`,
    macaroon_secret_key: 'test',
    trusted_key_servers: [],
    federation_domain_whitelist: [],
    report_stats: false,
    enable_registration: true,
    enable_registration_without_verification: true,
    bcrypt_rounds: 4,
  }
}

/** What lets many tests share one server. */
const LIFTED = {
  presence: { enabled: false },
  // Synapse updates these after every event, and nothing here reads them.
  stats: { enabled: false },
  enable_search: false,
  update_user_directory_from_worker: 'nobody',
  // Otherwise a restarted client is served the previous one's first sync.
  caches: { sync_response_cache_duration: 0 },
  rc_message: unlimited,
  rc_registration: unlimited,
  rc_room_creation: unlimited,
  rc_media_create: unlimited,
  rc_joins_per_room: unlimited,
  rc_joins: { local: unlimited },
  rc_login: { address: unlimited, account: unlimited, failed_attempts: unlimited },
  rc_invites: { per_room: unlimited, per_user: unlimited, per_issuer: unlimited },
}

/** A homeserver of the caller's own. It keeps its address and data over `stop` and `start`. */
export const startSynapse = (overrides = {}) => start({ ...LIFTED, ...overrides })

/** The same with Synapse's own rate limits and caches. It allows five sign-ins, so a test needs its own. */
export const startStockSynapse = (overrides = {}) => start(overrides)

/** `$PORT` in a value stands for its port. `listeners` come beside the one for clients. */
async function start({ listeners = [], ...overrides }) {
  const folder = scratch('synapse')
  const port = await freePort()
  const url = `http://127.0.0.1:${port}`
  const file = join(folder, 'homeserver.yaml')
  const logging = join(folder, 'logging.yaml')
  const handlers = { console: { class: 'logging.StreamHandler' } }
  writeFileSync(logging, JSON.stringify({ version: 1, handlers, root: { level: 'ERROR', handlers: ['console'] } }))
  const settings = { ...configuration(folder, port, listeners), log_config: logging, ...overrides }
  writeFileSync(file, JSON.stringify(settings).replaceAll('$PORT', port))

  let child
  const answers = () =>
    fetch(`${url}/health`).then(
      (response) => response.ok,
      () => false,
    )
  const synapse = {
    url,
    name: settings.server_name,
    async start() {
      child = new Child(synapsePython, [join(import.meta.dirname, 'homeserver.py'), '-c', file], { cwd: folder })
      await child.until(answers, 'Synapse answered')
    },
    stop: (signal = 'SIGKILL') => child.stop(signal),
    /** Copies the database, and gives a function that puts the copy back. Each restarts the server. */
    async backUp() {
      const [database, copy] = [join(folder, 'homeserver.db'), join(folder, 'backup.db')]
      await synapse.stop('SIGTERM')
      const source = new DatabaseSync(database)
      source.prepare('VACUUM INTO ?').run(copy)
      source.close()
      await synapse.start()
      return async () => {
        await synapse.stop()
        for (const file of globSync(`${database}*`)) rmSync(file)
        copyFileSync(copy, database)
        await synapse.start()
      }
    },
    /** Lifts the rate limits for users who are not registered yet. */
    exempt(...usernames) {
      const database = new DatabaseSync(join(folder, 'homeserver.db'), { timeout: 5000 })
      for (const name of usernames)
        database.prepare('INSERT INTO ratelimit_override VALUES (?, 0, 0)').run(`@${name}:${synapse.name}`)
      database.close()
    },
    async restart(signal) {
      await synapse.stop(signal)
      await synapse.start()
    },
  }
  await synapse.start()
  return synapse
}

/** The test run's server, or a new one when a file runs alone. */
export async function sharedSynapse() {
  const url = process.env.PARLEY_SYNAPSE_URL
  return url ? { url, stop: async () => {} } : startSynapse()
}
