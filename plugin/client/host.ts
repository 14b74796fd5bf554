// Every difference between DSH releases in the browser, each behind a probe of what the host offers.

import type { ReactNode } from 'react'
import type { Context, RpcResult } from './dsh.js'

export const PACKAGE = 'dsh-parley'
const ROW = 'dsh-matrix'

/** In a `list` the card folds and draws its own frame. On a `page` it is alone. */
export type Placement = 'list' | 'page'

const SLOTS: { name: string; key: string; placement: Placement }[] = [
  { name: 'settings.plugin.item', key: ROW, placement: 'list' },
  { name: 'plugins.bundle.config', key: PACKAGE, placement: 'page' },
]

/** A release declares one of the slots, and never asks for the other. */
export function placeCard(ctx: Context, draw: (placement: Placement) => ReactNode): void {
  for (const { name, key, placement } of SLOTS) {
    ctx.slots.inject(name, () => ctx.slots.register({ name, key }, () => draw(placement)))
  }
}

type Route = (endpoint: string, payload: unknown) => Promise<RpcResult>

/** Later releases serve plugins under `/api`, earlier ones on a channel of their own. */
export function connectRpc({ connection }: Context): (endpoint: string, payload?: unknown) => Promise<unknown> {
  const shared: Route = (endpoint, payload) => connection.rpc.call('/api', `${ROW}/${endpoint}`, payload)
  const own: Route = (endpoint, payload) => connection.rpc.call(`/${ROW}`, endpoint, payload)
  let known: Route | undefined

  const probe: Route = async (endpoint, payload) => {
    const attempt = async (route: Route): Promise<RpcResult> => {
      const result = await route(endpoint, payload)
      known = route
      return result
    }
    return attempt(shared).catch((error: Error) => {
      // After any other failure the call may have run, so it must not be repeated.
      if (!/\b404\b/.test(error.message)) throw error
      return attempt(own)
    })
  }

  return async (endpoint, payload = {}) => {
    const result = await (known ?? probe)(endpoint, payload)
    if (!result.ok) throw new Error(result.error.message)
    return result.value
  }
}

export type Language = 'en' | 'zh'

export interface LanguageStore {
  get: () => Language
  subscribe: (listener: () => void) => () => void
}

/** DSH's language, or the browser's where DSH does not tell. */
export function watchLanguage({ locale }: Context): LanguageStore {
  return {
    get: () => (/^zh\b/i.test(locale.getSnapshot?.().active ?? navigator.language) ? 'zh' : 'en'),
    subscribe(listener) {
      const dispose = locale.subscribe?.(listener)
      return () => void dispose?.()
    },
  }
}
