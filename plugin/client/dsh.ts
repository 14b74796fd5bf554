// The parts of DSH's browser side that the card touches.

import type { ReactNode } from 'react'

export type Dispose = () => unknown

export type RpcResult = { ok: true; value: unknown } | { ok: false; error: { message: string } }

export interface Context {
  slots: {
    /** Runs `fill` while the slot is declared, which may be never. */
    inject(name: string, fill: () => Dispose): unknown
    register(entry: { name: string; key: string }, component: () => ReactNode): Dispose
  }
  /** Optional members are probed for in `host.ts`. */
  locale: {
    getSnapshot?(): { active?: string }
    subscribe?(listener: () => void): Dispose
  }
  connection: { rpc: { call(channel: string, endpoint: string, payload: unknown): Promise<RpcResult> } }
  effect(start: () => Dispose): unknown
}
