// Writes settings and credentials, and has the addon apply them as one step.

import type { CardResult, MatrixBridge } from '../../index.js'
import type { Context } from '../dsh.js'
import { service, watchLanguage, watchSaves } from '../host.js'
import { logError } from '../log.js'
import { watchUnparsable } from './unparsable.js'

export interface Changes {
  settings?: Record<string, unknown>
  /** Null clears a credential, and blank keeps it. */
  credentials?: Record<string, string | null>
}

export class Saves {
  readonly #ctx: Context
  readonly #namespace: string
  readonly #bridge: MatrixBridge
  readonly #saved: () => unknown
  readonly #unparsable: () => string[]
  readonly #language: () => string | undefined
  /** Steps run one after another, so that the addon never reads between a save's writes. */
  #last: Promise<unknown> = Promise.resolve()
  #unloaded = false

  constructor(ctx: Context, namespace: string, bridge: MatrixBridge, saved: () => unknown) {
    this.#ctx = ctx
    this.#namespace = namespace
    this.#bridge = bridge
    this.#saved = saved
    ctx.effect(() => () => (this.#unloaded = true))
    // The addon reads the credentials as it starts, and the first save waits for that.
    this.#queue(() => bridge.readiness()).catch(() => {})
    const changed = (): void => {
      this.#queue(() => this.#configure()).catch((error: unknown) => this.#unloaded || logError(error))
    }
    watchSaves(ctx, changed)
    this.#unparsable = watchUnparsable(ctx, namespace, changed)
    this.#language = watchLanguage(ctx, changed)
    // The row can be loaded while a file is broken.
    if (this.#unparsable().length) changed()
  }

  /** The settings, once every save so far has been applied. */
  async current(): Promise<unknown> {
    await this.#last
    return this.#saved()
  }

  save(changes: Changes): Promise<void> {
    return this.#queue(() => this.#write(changes))
  }

  /** No other save comes between what `step` reads and the saving of the settings that it gives. */
  change(step: (saved: unknown) => Promise<CardResult>, credentials?: Changes['credentials']): Promise<CardResult> {
    return this.#queue(async () => {
      const { settings, ...rest } = await step(this.#saved())
      if (settings) await this.#write({ settings, credentials })
      return rest
    })
  }

  async #write({ settings = {}, credentials = {} }: Changes): Promise<void> {
    const store = service(this.#ctx, 'credentials')
    const changes = Object.entries(settings).map(([key, value]) => ({ op: 'set' as const, path: [key], value }))
    const replaced = Object.entries(credentials).filter(([, value]) => value === null || value.trim())
    const moves = 'homeserverUrl' in settings || 'userId' in settings
    // DSH would refuse the settings only after the credentials have gone.
    const [broken] = changes.length ? this.#unparsable() : []
    if (broken) {
      await this.#configure()
      throw new Error(`DSH cannot parse ${broken}`)
    }
    // A crash in between then leaves no credential, rather than one beside the wrong homeserver.
    for (const [name, value] of replaced) if (value === null || moves) await store.unset(name)
    if (changes.length) await service(this.#ctx, 'settings').mutate(this.#namespace, changes)
    for (const [name, value] of replaced) if (value !== null) await store.set(name, value)
    await this.#configure()
  }

  #configure(): Promise<void> {
    const fromDsh = { $unparsableFiles: this.#unparsable(), $language: this.#language() }
    return this.#bridge.configure({ ...(this.#saved() as object), ...fromDsh })
  }

  #queue<Result>(step: () => Promise<Result>): Promise<Result> {
    const result = this.#last.then(step)
    // Its caller gets the failure, and the next step goes ahead.
    this.#last = result.catch(() => {})
    return result
  }
}
