// The endpoints that sign in and out. The addon decides, and this saves what it asks for.
import type { CardResult, MatrixBridge } from '../../index.js'
import type { Context } from '../dsh.js'
import { type Endpoints, service } from '../host.js'
import { logError } from '../log.js'
import type { Changes, Saves } from './saves.js'

const PASSWORD = 'DSH_MATRIX_PASSWORD'
const TOKEN = 'DSH_MATRIX_ACCESS_TOKEN'

interface Form {
  password?: string
  token?: string
  browser?: boolean
}

export function setUpEndpoints(ctx: Context, bridge: MatrixBridge, saves: Saves): Endpoints {
  let last: Promise<unknown> = Promise.resolve()

  /** The change that clears these credentials, but for any that the environment sets. */
  async function clearing(...names: string[]): Promise<Changes['credentials']> {
    const held = await Promise.all(names.map((name) => service(ctx, 'credentials').describe(name)))
    return Object.fromEntries(
      names.filter((_, at) => held[at]?.configured && held[at].writable).map((it) => [it, null]),
    )
  }

  async function credentialsOf({ password = '', token = '', browser }: Form): Promise<Changes['credentials']> {
    if (browser) return clearing(PASSWORD, TOKEN)
    if (token.trim() && !password.trim()) return { ...(await clearing(PASSWORD)), [TOKEN]: token }
    return { ...(await clearing(TOKEN)), [PASSWORD]: password }
  }

  async function finish({ settings, waits, ...failure }: CardResult, form: Form): Promise<CardResult> {
    if (waits)
      void bridge
        .finishInBrowser()
        .then((result) => finish(result, form))
        .catch(logError)
    if (!settings) return { waits, ...failure }
    try {
      await saves.save({ settings, credentials: await credentialsOf(form) })
    } catch (error) {
      await bridge.cancelSetUp()
      throw error
    }
    const [owner] = (settings.owners ?? []) as string[]
    if (owner) await bridge.greet(owner)
    return {}
  }

  return {
    setUp(payload) {
      const run = async (): Promise<CardResult> => (
        await saves.current(),
        finish(await bridge.setUp(payload), payload as Form)
      )
      const result = last.then(run, run)
      last = result
      return result
    },
    signInWithBrowser: async () => finish(await bridge.signInWithBrowser(await saves.current()), { browser: true }),
    cancelSetUp: () => bridge.cancelSetUp().then(() => ({})),
    async signOut() {
      await saves.save({ credentials: await clearing(PASSWORD, TOKEN) })
      await bridge.signOut()
      return {}
    },
  }
}
