// The `dsh-matrix` RPC channel, as the card sees it.

import type { Check, Detail, Overview as BridgeOverview, Peer, Readiness } from '../../index.js'
import type { CredentialName, SettingKey } from './fields.js'

export interface Overview extends BridgeOverview {
  /** A hand-edited file may hold anything. */
  settings: Partial<Record<SettingKey, unknown>>
  credentials: Partial<Record<CredentialName, { configured: boolean; writable: boolean }>>
  workspaces: { id: string; title: string; path: string }[]
  /** Null when crosstalk is off. */
  peers: Peer[] | null
}

/** All that the row can say when it could not start. */
export interface Outage {
  readiness: Pick<Readiness, 'state' | 'detail'>
  platform: string
}

export interface Changes {
  settings: Partial<Record<SettingKey, unknown>>
  /** Null clears a credential. */
  credentials: Partial<Record<CredentialName, string | null>>
}

export interface Api {
  (endpoint: 'overview'): Promise<Overview | Outage>
  (endpoint: 'save', changes: Changes): Promise<{ invalid?: string }>
  (endpoint: 'check'): Promise<Check>
  (endpoint: 'join', room: { roomId: string }): Promise<{ detail?: Detail }>
  (endpoint: 'recommend'): Promise<Changes['settings']>
  (endpoint: 'acceptIdentity', user: { userId: string }): Promise<unknown>
  (endpoint: 'forget' | 'takeOver'): Promise<unknown>
}
