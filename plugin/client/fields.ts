// What the card edits. The texts are in strings/.

export type Control =
  | { kind: 'text' | 'lines'; example?: string }
  | { kind: 'number' | 'toggle' | 'workspace' | 'password' | 'listed' }
  | { kind: 'choice'; options: readonly string[] }

const person = { kind: 'lines', example: '@ada:example.org' } as const
const toggle = { kind: 'toggle' } as const

/** A name is the value's path, after the prefix of the form that it is in. */
export const SETTINGS = {
  homeserverUrl: { kind: 'text', example: 'https://matrix.example.org' },
  userId: { kind: 'text', example: '@agent:example.org' },
  roomId: { kind: 'text', example: '#team:example.org' },
  workspaceId: { kind: 'workspace' },
  owners: person,
  approvers: person,
  guests: { kind: 'choice', options: ['ask', 'talk', 'full', 'none'] },
  allowedSenders: { kind: 'lines', example: '@ada:example.org\n*:example.org' },
  agentSenders: { kind: 'lines', example: '@bot:example.org' },
  nameMatch: { kind: 'choice', options: ['substring', 'word', 'off'] },
  reply: { kind: 'choice', options: ['tools', 'final', 'stream'] },
  language: { kind: 'choice', options: ['en', 'zh'] },
  timeZone: { kind: 'text', example: 'Asia/Shanghai' },
  dailyTokens: { kind: 'number' },
  catchUpHours: { kind: 'number' },
  maxAgentTurns: { kind: 'number' },
  preset: { kind: 'listed' },
  permissions: { kind: 'listed' },
  'transcription.url': { kind: 'text', example: 'https://api.example.org/v1' },
  'transcription.model': { kind: 'text', example: 'whisper-1' },
  respondToAll: toggle,
  approveSends: toggle,
  keepConversation: toggle,
  markdown: toggle,
  typing: toggle,
  threads: toggle,
  threadConversations: toggle,
  reactions: toggle,
  attachments: toggle,
  edits: toggle,
  polls: toggle,
  fallbackReply: toggle,
  keepRoom: toggle,
  'setUp.userId': { kind: 'text', example: '@agent:example.org' },
  'setUp.password': { kind: 'password' },
  'setUp.token': { kind: 'password' },
  'setUp.owner': { kind: 'text', example: '@you:example.org' },
  'setUp.workspaceId': { kind: 'workspace' },
  'setUp.homeserverUrl': { kind: 'text', example: 'https://matrix.example.org' },
  'crosstalk.mode': { kind: 'choice', options: ['open', 'allowlist'] },
  'crosstalk.allowlist': { kind: 'lines', example: 'api-teal\n~/work/*' },
  'crosstalk.notifyUser': toggle,
  'crosstalk.maxAgentTurns': { kind: 'number' },
  'crosstalk.holdHours': { kind: 'number' },
  'crosstalk.remote.machine': { kind: 'text', example: 'desk' },
  'crosstalk.remote.users': { kind: 'lines', example: '@laptop:example.org' },
  'crosstalk.remote.roomId': { kind: 'text' },
} as const satisfies Record<string, Control>

const CREDENTIALS = [
  'DSH_MATRIX_PASSWORD',
  'DSH_MATRIX_ACCESS_TOKEN',
  'DSH_MATRIX_RECOVERY_KEY',
  'DSH_MATRIX_TRANSCRIPTION_KEY',
] as const

export type SettingKey = keyof typeof SETTINGS
export type CredentialName = (typeof CREDENTIALS)[number]
export type FieldKey = SettingKey | CredentialName

export const isSetting = (key: string): key is SettingKey => Object.hasOwn(SETTINGS, key)
export const isField = (key: string): key is FieldKey => isSetting(key) || CREDENTIALS.some((name) => name === key)

const USUAL = ['workspaceId', 'guests', 'permissions', 'dailyTokens'] as const
const AUDIENCE = ['approvers', 'allowedSenders', 'approveSends'] as const
const LIMITS = [
  'language',
  'timeZone',
  'polls',
  'preset',
  'catchUpHours',
  'agentSenders',
  'maxAgentTurns',
  'transcription.url',
  'transcription.model',
] as const
const MANNERS = [
  'respondToAll',
  'nameMatch',
  'reply',
  'markdown',
  'typing',
  'threads',
  'threadConversations',
  'reactions',
  'attachments',
  'edits',
  'fallbackReply',
] as const

/** In the order in which they are drawn. */
export const GROUPS = {
  setUp: ['setUp.userId', 'setUp.password', 'setUp.owner', 'setUp.workspaceId'],
  account: ['homeserverUrl', 'userId', 'DSH_MATRIX_PASSWORD', 'DSH_MATRIX_ACCESS_TOKEN', 'DSH_MATRIX_RECOVERY_KEY'],
  otherWays: ['setUp.homeserverUrl', 'setUp.token'],
  defaults: ['owners', ...USUAL],
  moreDefaults: [...AUDIENCE, ...MANNERS, ...LIMITS, 'DSH_MATRIX_TRANSCRIPTION_KEY'],
  mainRoom: ['roomId', 'keepConversation', ...MANNERS],
  room: [...USUAL, 'respondToAll'],
  moreRoom: [...AUDIENCE, ...MANNERS.slice(1), ...LIMITS, 'keepRoom'],
  crosstalkAccess: ['crosstalk.mode', 'crosstalk.allowlist'],
  crosstalk: ['crosstalk.notifyUser', 'crosstalk.maxAgentTurns', 'crosstalk.holdHours'],
  machines: ['crosstalk.remote.machine', 'crosstalk.remote.users', 'crosstalk.remote.roomId'],
} as const satisfies Record<string, readonly FieldKey[]>
export type Group = keyof typeof GROUPS
