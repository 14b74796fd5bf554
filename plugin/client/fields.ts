// What the card edits, in the order in which it is drawn. The texts are in strings/.

export type Group = 'account' | 'room' | 'encryption' | 'advanced' | 'phone'

export type Control =
  | { kind: 'text' | 'lines'; example?: string }
  | { kind: 'number' | 'toggle' | 'workspace' }
  | { kind: 'choice'; options: readonly string[] }

export const SETTINGS = {
  homeserverUrl: { group: 'account', kind: 'text', example: 'https://matrix.example.org' },
  userId: { group: 'account', kind: 'text', example: '@agent:example.org' },
  roomId: { group: 'room', kind: 'text', example: '#team:example.org' },
  workspaceId: { group: 'room', kind: 'workspace' },
  respondToAll: { group: 'room', kind: 'toggle' },
  owners: { group: 'room', kind: 'lines', example: '@ada:example.org' },
  allowedSenders: { group: 'advanced', kind: 'lines', example: '@ada:example.org\n*:example.org' },
  nameMatch: { group: 'advanced', kind: 'choice', options: ['substring', 'word', 'off'] },
  approveSends: { group: 'advanced', kind: 'toggle' },
  keepConversation: { group: 'advanced', kind: 'toggle' },
  catchUpHours: { group: 'advanced', kind: 'number' },
  agentSenders: { group: 'advanced', kind: 'lines', example: '@bot:example.org' },
  maxAgentTurns: { group: 'advanced', kind: 'number' },
  approvers: { group: 'phone', kind: 'lines', example: '@ada:example.org' },
  reply: { group: 'phone', kind: 'choice', options: ['tools', 'final', 'stream'] },
  markdown: { group: 'phone', kind: 'toggle' },
  typing: { group: 'phone', kind: 'toggle' },
  threads: { group: 'phone', kind: 'toggle' },
  reactions: { group: 'phone', kind: 'toggle' },
  attachments: { group: 'phone', kind: 'toggle' },
  edits: { group: 'phone', kind: 'toggle' },
  fallbackReply: { group: 'phone', kind: 'toggle' },
} as const satisfies Record<string, Control & { group: Group }>

/** Each follows the settings of its group. */
export const CREDENTIALS = {
  DSH_MATRIX_PASSWORD: { group: 'account' },
  DSH_MATRIX_ACCESS_TOKEN: { group: 'account' },
  DSH_MATRIX_RECOVERY_KEY: { group: 'encryption' },
} as const satisfies Record<string, { group: Group }>

export type SettingKey = keyof typeof SETTINGS
export type CredentialName = keyof typeof CREDENTIALS
export type FieldKey = SettingKey | CredentialName

const FIELDS: Record<FieldKey, { group: Group }> = { ...SETTINGS, ...CREDENTIALS }

export const isField = (key: string | undefined): key is FieldKey => key !== undefined && Object.hasOwn(FIELDS, key)
export const isSetting = (key: FieldKey): key is SettingKey => Object.hasOwn(SETTINGS, key)
export const fieldsOf = (group: Group): FieldKey[] =>
  (Object.keys(FIELDS) as FieldKey[]).filter((key) => FIELDS[key].group === group)
