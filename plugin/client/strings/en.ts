import type {
  Counters,
  Detail,
  Doubt,
  IgnoredReason,
  Presence,
  Recovery,
  State,
  Unreadable,
  WarningKind,
} from '../../../index.js'
import words from '../../../src/bridge/status/words.json'
import type { CredentialName } from '../fields.js'
import type { FieldTexts } from './types.js'

const fields: FieldTexts = {
  homeserverUrl: {
    label: 'Homeserver URL',
    hint: 'The address of the agent’s Matrix server, like https://matrix.example.org.',
  },
  userId: { label: 'User ID', hint: 'The full ID of an account that only the agent uses, like @agent:example.org.' },
  DSH_MATRIX_PASSWORD: {
    label: 'Password',
    hint: 'Recommended. The agent signs in as a device of its own, which encrypted rooms need.',
  },
  DSH_MATRIX_ACCESS_TOKEN: {
    label: 'Access token',
    hint: 'Used only when no password is set. One copied from Element may expire within minutes.',
  },
  DSH_MATRIX_RECOVERY_KEY: {
    label: 'Recovery key',
    hint: 'Enter it if the account has one. Otherwise one is made, and this card offers it for download.',
  },
  roomId: { label: 'Room', hint: 'A room ID or alias. Blank means that there is no main room.' },
  workspaceId: {
    label: 'Workspace',
    hint: 'Where the agent works. The main room takes the conversation that you last wrote to there.',
  },
  owners: {
    label: 'Owners',
    hint: 'One user ID on each line. The agent accepts their invitations, and gives each room a conversation of its own.',
  },
  respondToAll: {
    label: 'Respond to every message',
    hint: 'When off, the agent wakes for mentions, replies and its name. By default it is on in an owner’s direct chat, unless that is the main room.',
  },
  allowedSenders: {
    label: 'Allowed senders',
    hint: 'One user ID or *:server on each line. The agent sees only their messages. Empty allows every member.',
  },
  nameMatch: {
    label: 'Wake on its name',
    hint: 'How the agent’s display name in a message counts as a mention.',
    options: { substring: 'Anywhere in the text', word: 'As a whole word', off: 'Never' },
  },
  approveSends: {
    label: 'Approve each send',
    hint: 'DSH asks you here before the agent posts. As a default for all rooms, it skips those that have only owners.',
  },
  keepConversation: {
    label: 'Keep the same conversation',
    hint: 'After a restart the room returns to the same conversation, so a private chat does not become the room’s.',
  },
  language: {
    label: 'Language in rooms',
    hint: 'Of what the plugin itself says. The agent answers in the language that it is asked in.',
    options: { en: 'English', zh: '中文' },
  },
  timeZone: { label: 'Time zone', hint: 'The agent is told the time in this zone. Empty means this machine’s.' },
  catchUpHours: {
    label: 'Catch up (hours)',
    hint: 'After downtime, older messages are only context. 0 ignores all that was sent while DSH was down.',
  },
  agentSenders: {
    label: 'Other agents',
    hint: 'User IDs of bots in the room, one on each line. Other dsh-parley bridges are recognised without this.',
  },
  maxAgentTurns: { label: 'Turns that agents may open', hint: 'How many in a row, before a person must write again.' },
  approvers: {
    label: 'Approvers',
    hint: 'They can have the agent run anything, answer its requests, and stop or steer it. One user ID on each line. Every member of the room can read the requests.',
  },
  reply: {
    label: 'Answers',
    hint: 'What the room sees of a turn.',
    options: { tools: 'Only what the agent sends', final: 'Its final text', stream: 'Its progress and its final text' },
  },
  markdown: { label: 'Markdown', hint: 'Shows code, tables and links formatted.' },
  typing: {
    label: 'Typing and read receipts',
    hint: 'Shows when the agent works on a message, and says so if its turn fails.',
  },
  threads: { label: 'Threads', hint: 'Reads messages in threads, and answers there.' },
  reactions: { label: 'Reactions', hint: 'The agent can react, and sees reactions to its messages.' },
  attachments: {
    label: 'Attachments',
    hint: 'The agent sees files and can save them in the workspace.',
  },
  dailyTokens: {
    label: 'Tokens a day',
    hint: 'The most that a room’s work may use in a day. Guests stop at half. 0 means no limit.',
  },
  polls: { label: 'Polls', hint: 'Approvals and choices also come as a poll, which one tap answers.' },
  edits: { label: 'Edits', hint: 'The agent gets the corrected text of an edited message.' },
  fallbackReply: {
    label: 'Always answer',
    hint: 'If the agent sends nothing, its final text is posted. Not while each send needs approval.',
  },
  guests: {
    label: 'What guests may do',
    hint: 'A guest is anyone who is neither an owner nor an approver.',
    options: {
      ask: 'Talk, and use tools once an approver allows it',
      talk: 'Only talk',
      full: 'Anything',
      none: 'Nothing: they are not heard',
    },
  },
  threadConversations: { label: 'A conversation for each thread', hint: 'Each thread starts afresh.' },
  preset: { label: 'Agent preset', hint: 'For the conversations that the plugin creates.' },
  permissions: {
    label: 'Permission preset',
    hint: 'For the conversations that the plugin creates.',
  },
  'transcription.url': {
    label: 'Transcription service',
    hint: 'The address of an OpenAI-style service, which is sent the voice notes. Set its model too.',
  },
  'transcription.model': { label: 'Transcription model', hint: 'As that service names it.' },
  DSH_MATRIX_TRANSCRIPTION_KEY: { label: 'Transcription key', hint: 'If that service needs one.' },
  'setUp.userId': {
    label: 'The agent’s Matrix ID',
    hint: 'An account that only the agent uses, like @agent:example.org.',
  },
  'setUp.password': { label: 'Its password', hint: 'Leave it blank to sign in through the browser.' },
  'setUp.token': {
    label: 'Its access token',
    hint: 'In place of a password. Encrypted rooms need one that no other client uses.',
  },
  keepRoom: { label: 'Stay without an owner', hint: 'When off, the agent leaves the room once its last owner has.' },
  'setUp.owner': { label: 'Your Matrix ID', hint: 'Your own account, like @you:example.org. You become its owner.' },
  'setUp.workspaceId': { label: 'Its workspace', hint: 'The folder in which the agent works.' },
  'setUp.homeserverUrl': {
    label: 'Its homeserver',
    hint: 'The address that your Matrix client shows, like https://matrix.example.org.',
  },
  'crosstalk.mode': {
    label: 'Who may send mail',
    hint: 'Saving here starts crosstalk anew, which ends any wait for an answer.',
    options: { open: 'Every conversation of this OS user', allowlist: 'Only the allowlist' },
  },
  'crosstalk.allowlist': {
    label: 'Allowlist',
    hint: 'One on each line: a conversation’s first name, a folder pattern, script, or *@machine.',
  },
  'crosstalk.notifyUser': { label: 'Show mail as a card', hint: 'When off, DSH shows it as a quiet notice.' },
  'crosstalk.maxAgentTurns': {
    label: 'Turns that peers may open',
    hint: 'How many in a row, before a person must write again.',
  },
  'crosstalk.holdHours': {
    label: 'Keep undelivered mail (hours)',
    hint: 'After that its sender is told that it has expired.',
  },
  'crosstalk.remote.machine': {
    label: 'This machine’s name',
    hint: 'Give one to reach conversations on your other machines. Blank turns that off.',
  },
  'crosstalk.remote.users': {
    label: 'The other machines’ accounts',
    hint: 'One Matrix ID on each line. Leave it blank if they use the same account as this one.',
  },
  'crosstalk.remote.roomId': {
    label: 'The machines’ room',
    hint: 'Leave it blank to have one made or found. With different accounts, copy it here from the first machine.',
  },
}

// The command line has the same words for the same faults.
const shared: {
  states: Record<State, string>
  details: Record<Detail, string>
  recovery: Record<Recovery, string>
  doubts: Record<Doubt, string>
  unreadable: Record<Unreadable, string>
  ignored: Record<IgnoredReason, string>
  warnings: Record<WarningKind, string>
} & Record<'suggestion' | 'field' | 'quotes', string> = words

const badges: Record<State, string> = {
  disabled: 'Off',
  'missing-settings': 'Not set up',
  'missing-credential': 'Not signed in',
  connecting: 'Connecting',
  bound: 'Connected',
  unbound: 'No conversation',
  failed: 'Stopped',
}

const counters: Record<keyof Counters, (count: number) => string> = {
  waiting: (count) => `Messages waiting for the conversation: ${count}`,
  setAside: (count) => `Deliveries set aside: ${count}`,
  undecrypted: (count) => `Messages waiting for their keys: ${count}`,
  undecryptable: (count) => `Messages whose keys never came: ${count}`,
  sendsPending: (count) => `Sends on their way: ${count}`,
  sendsUnknown: (count) => `Sends that may not have arrived: ${count}`,
}

const clearingWarnings: Partial<Record<CredentialName, string>> = {
  DSH_MATRIX_PASSWORD: 'Saving signs the agent’s device out.',
  DSH_MATRIX_RECOVERY_KEY:
    'Make sure that you have a copy. Without the key, a new device cannot be signed or read the key backup.',
}

const presence: Record<Presence, string> = { running: 'Working', idle: 'Idle', ready: 'Wakes on a message' }

export const en = {
  title: 'Parley',
  description: 'Work with your agent from Matrix, and let conversations reach each other.',
  fields,
  ...shared,
  badges,
  counters,
  folds: {
    defaults: 'Defaults',
    more: 'More settings',
    otherWays: 'Homeserver or access token',
    account: 'Account',
    mainRoom: 'Main room',
    change: 'Change account',
    crosstalk: 'Crosstalk',
    ignored: 'Not answered lately',
  },
  setUp: {
    needsWorkspace:
      'DSH has no workspace yet. Add the agent’s folder in DSH’s sidebar first. What you type here stays.',
    lead: 'Make a Matrix account for the agent in any client. It then opens an encrypted chat with you.',
    change: 'The present account keeps running until the new one has signed in.',
    connect: 'Connect',
    busy: 'Connecting…',
  },
  browser: {
    start: 'Sign in through the browser',
    steps: 'Open this address in a private window, sign in there as the agent, and enter the code.',
    signedIn: 'Signed in through the browser',
  },
  owners: {
    title: 'Owners',
    open: 'Open a chat',
    chat: {
      none: 'Has no encrypted direct chat with the agent.',
      opening: 'Opening a direct chat…',
      invited: 'Accept the agent’s invitation in your Matrix client.',
      joined: 'Has a direct chat with the agent.',
    },
    proof: 'Can approve from Matrix.',
    someProof: (sessions: string) => `Can approve from Matrix, but not from these unverified sessions: ${sessions}.`,
    noProof:
      'Cannot approve or give commands yet, since no session of yours is verified. In Element, open Settings, then Encryption, and verify this device or set up recovery.',
  },
  recoveryKey: {
    warning: 'The card will not offer this key again. It stays in DSH’s credentials on this machine.',
    why: 'A recovery key was made for the agent’s account. Keep a copy: another machine or a new DSH home needs it.',
    download: 'Download the recovery key',
    saved: 'I have saved it',
  },
  verification: {
    stages: {
      waiting: (who: string) => `Verifying with ${who}. Go on in that client.`,
      compare: (who: string) => `Does ${who} show these emoji, in this order?`,
      done: (who: string) => `Verified with ${who}.`,
      cancelled: (who: string) => `The verification with ${who} was cancelled.`,
    },
    match: 'They match',
    mismatch: 'They differ',
  },
  remote: (machine: string, others: string) => `This machine is “${machine}”. Other machines: ${others || 'none yet'}.`,
  doubted: { title: 'Not trusted', accept: 'Accept identity' },
  phone: {
    hint: 'Switches on answers with live progress, formatting, typing, threads, reactions and attachments. In a direct chat every message gets an answer.',
    recommended: 'Recommended',
    apply: 'Apply',
    willChange: 'This will change:',
    noChange: 'The room has these settings already.',
    on: 'On',
    off: 'Off',
    noImages: 'This conversation’s model does not take images. It can save them, but cannot see them.',
  },
  device: {
    signOutWarning:
      'This ends the agent’s device, and erases its password, its keys and the requests that wait. Conversations stay.',
    keyUnsaved: 'You have not yet saved its recovery key.',
    resetIdentity: 'Reset the agent’s identity',
    resetWarning:
      'The account gets a new identity and a recovery key. Its other sessions must be verified again, and people who chat with it see a warning.',
    name: (id: string) => `Device ${id}`,
    signed: 'Signed',
    unsigned: 'Not signed',
    backup: 'Keys backed up',
    noBackup: 'No key backup',
    fingerprint: (key: string) => `Public fingerprint: ${key}`,
    signOut: 'Sign out',
    noKeys: 'It makes its keys when a room is encrypted',
  },
  status: {
    onlyCrosstalk:
      'The account connects this machine to your others, and serves no room. To chat with it, name an owner under Defaults.',
    loading: 'Loading…',
    offline: 'DSH is not answering. The card keeps trying.',
    platform: (platform: string) => `Platform: ${platform}.`,
    boundTo: (title?: string): string =>
      `The room is connected to ${title ? `the conversation “${title}”` : 'a conversation'}.`,
    wait: (seconds: number) => `It asks for a wait of ${seconds} s.`,
    account: (userId: string) => `Signed in as ${userId}.`,
    join: 'Join the room',
    takeOver: 'Serve them here',
    useSuccessor: 'Use the new room',
  },
  form: {
    saved: 'Saved.',
    edited: 'Edited',
    confirm: (action: string) => `Confirm: ${action}`,
    conflict: (label: string) =>
      `Nothing was saved, since “${label}” was changed elsewhere. Save again to replace that.`,
    isNow: (value: string) => `It was changed elsewhere to: ${value}`,
    inherit: (value: string) => `Inherit: ${value}`,
    sources: { 'top-level': 'Your default', 'every-other': 'Default outside a main room', own: 'This room’s own' },
    nothing: 'none',
    ofDsh: 'DSH’s default',
    chooseAnother: 'DSH has none of that name. Choose another.',
    search: (list: string) => `Search: ${list}`,
    andMore: (count: number) => `And ${count} more. Search to find one.`,
    noneFound: 'Nothing matches.',
    cancel: 'Cancel',
    save: 'Save',
    saving: 'Saving…',
    discard: 'Discard',
    unsaved: 'Unsaved',
    failed: 'DSH could not complete the request. Try again.',
    invalid: 'This value is not valid.',
    refused: (label: string) => `Nothing was saved. Correct “${label}”.`,
    chooseWorkspace: 'Choose a workspace',
    noWorkspaces: 'Add a workspace in DSH first',
    unknownOption: (value: string) => `Not available: ${value}`,
  },
  credential: {
    set: 'Set',
    unset: 'Not set',
    clearing: 'Cleared on save',
    clear: 'Clear',
    keep: 'Keep',
    warnings: clearingWarnings,
    blankKeeps: 'Leave blank to keep the saved one',
    fromEnvironment: (name: string) => `Set by the environment variable ${name}, so it cannot be changed here.`,
  },
  check: {
    list: 'List rooms',
    listHint: 'Pick one of the rooms that the account is in.',
    run: 'Check connection',
    saveAndRun: 'Save and check connection',
    busy: 'Checking…',
    hint: 'Tries the saved values. Nothing is sent or joined.',
    steps: { server: 'Server', account: 'Account', membership: 'In the room' },
    outcomes: { ok: 'OK', failed: 'failed', skipped: 'not checked' },
    finding: (step: string, outcome: string) => `${step}: ${outcome}`,
    incomplete: 'A saved value is missing or not valid. Fill in the fields above first.',
    encrypted: 'Encrypted',
    unencrypted: 'Not encrypted',
    members: (count: number): string => (count === 1 ? '1 member' : `${count} members`),
    rooms: 'Joined rooms',
    noRooms: 'The account is in no room yet. Invite it to one, then check again.',
    pick: 'Use',
    picked: 'Selected',
    invitations: 'Invitations',
    invited: (inviter?: string): string => (inviter ? `Invited by ${inviter}` : 'Invited'),
    join: 'Join',
    decline: 'Decline',
  },
  audience: {
    everyone:
      'Every member of the room can instruct the agent. To limit that, name an owner or list allowed senders under Defaults.',
    powers: (preset: string, policy: string) =>
      `The conversation has the preset “${preset}” and the approval policy “${policy}”.`,
    unknown: 'unknown',
  },
  rooms: {
    guests: {
      full: 'Guests may do anything',
      ask: 'Guests’ tools need an approval',
      talk: 'Guests may only talk',
      none: 'Guests are not heard',
    },
    approvers: (names: string) => `May do anything: ${names}`,
    hears: (names: string) => `Hears only owners and ${names}`,
    workspace: (name: string) => `Workspace: ${name}`,
    tasks: (names: string) => `Tasks: ${names}`,
    tokens: (used = '', cap?: string): string => `Tokens today: ${used}${cap ? ` of ${cap}` : ''}`,
    defaultsHint: 'For every room that has no value of its own. A main room has its own section for how it behaves.',
    resetWarning:
      'All of this room’s own settings go, and it follows the defaults. That may give its guests more rights.',
    addMain: 'Add a main room',
    unserved: 'Settings of rooms that it has left',
    remove: 'Remove',
    title: 'Rooms',
    none: 'None yet. Invite the agent to a room, or have it join one.',
    address: 'A room’s address or link',
    main: 'Main room',
    private: 'Private',
    members: (count: number, names: string): string =>
      names ? `${count} members, with ${names}` : 'Nobody else is there',
    conversation: (title?: string): string => (title ? `Conversation: “${title}”` : 'Has a conversation'),
    noConversation: 'No conversation yet',
    waiting: (count: number) => `${count} waiting`,
    manage: 'Manage',
    leave: 'Leave',
    unconfirmed: 'An owner’s password alone could have made this unencrypted room, so they are a guest there.',
    confirm: 'Confirm room',
    leaveWarning: 'The agent may need a new invitation to return. Its conversation stays in DSH.',
    reset: 'Reset',
    ownHint: 'What you change here applies to this room alone.',
    mainHint: 'Optional. It shares a conversation that you use in DSH, where every other room gets one of its own.',
  },
  kept: {
    label: (title?: string): string => (title ? `Kept conversation: “${title}”` : 'A conversation is kept'),
    hint: 'Forget it, and the room takes the one that you last wrote to.',
    forget: 'Forget',
  },
  peers: {
    allow: 'Add a peer to the allowlist',
    title: 'Crosstalk peers',
    hint: 'Conversations can message each other by these names.',
    none: 'No conversation can be reached yet.',
    off: 'Crosstalk is off.',
    presence,
    room: (name: string) => `Room: ${name}`,
    problem: (cause: string) => `Crosstalk is off: ${cause}`,
    rename: 'Rename',
    newName: 'New name',
    setName: 'Set name',
    refusals: {
      invalid: 'A name needs a letter or a digit, and cannot look like a ref.',
      taken: 'Another conversation has that name.',
      unknown: 'The conversation can be named once it has had a turn.',
      'not-stored': 'The name could not be stored. Run dsh-parley doctor.',
    },
    copy: 'Copy name',
    copied: 'Copied',
    copyFailed: 'Could not copy',
  },
}

/** English sets the shape of a dictionary. */
export type Strings = typeof en
