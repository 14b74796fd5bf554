// The `dsh-matrix` RPC channel, as the card sees it.
import type {
  CardResult,
  Check,
  Overview as BridgeOverview,
  Peer,
  Readiness,
  Recommendation,
  RenameError,
  SettingWarning,
} from '../../index.js'
import type { CredentialName } from './fields.js'

/** A hand-edited file may hold anything. */
export type Values = Record<string, unknown>

export type FormFields = NonNullable<CardResult['fields']>

/** DSH's lists, by the setting that names one of them. */
export type Choices = Record<'preset' | 'permissions', string[]>

export interface Overview extends BridgeOverview {
  settings: Values
  credentials: Partial<Record<CredentialName, { configured: boolean; writable: boolean }>>
  workspaces: { id: string; title: string; path: string }[]
  /** Null when crosstalk is off. */
  peers: Peer[] | null
  /** Null when its row is disabled. */
  crosstalk: { settings: Values; warnings: SettingWarning[]; problem?: string; ownRefs: string[] } | null
}

/** All that the row can say when it could not start. */
export interface Outage {
  readiness: Pick<Readiness, 'state' | 'detail'>
  platform: string
}

export interface Changes {
  settings: Values
  /** Null clears a credential. */
  credentials?: Partial<Record<CredentialName, string | null>>
  /** What the person saw of each changed setting. If that no longer holds, nothing is saved. */
  seen?: Values
}

export interface Api {
  (endpoint: 'overview'): Promise<Overview | Outage>
  (endpoint: 'save' | 'saveCrosstalk', changes: Changes): Promise<CardResult>
  (endpoint: 'setUp', form: Values): Promise<CardResult>
  (endpoint: 'check'): Promise<Check>
  (endpoint: 'join' | 'leave' | 'confirmRoom', room: { roomId: string }): Promise<CardResult>
  (endpoint: 'roomSettings', form: { roomId: string }): Promise<CardResult & { choices: Choices }>
  (endpoint: 'saveRoom', edit: { roomId: string } & (Changes | { settings: null })): Promise<CardResult>
  (endpoint: 'recommendation'): Promise<Recommendation>
  (endpoint: 'acceptIdentity' | 'greet', user: { userId: string }): Promise<CardResult>
  (endpoint: 'verify', verdict: { flowId: string; matches: boolean }): Promise<CardResult>
  (endpoint: 'recoveryKey'): Promise<{ key: string | null }>
  (endpoint: 'signInWithBrowser' | 'cancelSetUp' | 'resetIdentity'): Promise<CardResult>
  (endpoint: 'rename', peer: { ref: string; name: string }): Promise<{ error?: RenameError }>
  (endpoint: 'forget' | 'takeOver' | 'signOut' | 'recoveryKeySaved'): Promise<CardResult>
}
