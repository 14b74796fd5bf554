import type { Counters, Detail, Doubt, Presence, Recovery, State } from '../../../index.js'
import type { FieldTexts } from './types.js'

const fields: FieldTexts = {
  homeserverUrl: { label: 'Homeserver URL', hint: 'The https:// address of the agent’s Matrix server.' },
  userId: { label: 'User ID', hint: 'The full ID of a Matrix account that only the agent uses.' },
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
    hint: 'Enter it if the account has one. Otherwise one is made for the first encrypted room and kept as DSH_MATRIX_RECOVERY_KEY in .credentials.yaml in the DSH home: back it up from there.',
  },
  roomId: { label: 'Room', hint: 'A room ID or alias. Check the connection to pick one from a list.' },
  workspaceId: { label: 'Workspace', hint: 'The room talks to the conversation that you last wrote to there.' },
  owners: {
    label: 'Owners',
    hint: 'One user ID on each line. The agent accepts their invitations, and gives each room a conversation of its own.',
  },
  respondToAll: {
    label: 'Respond to every message',
    hint: 'When off, the agent wakes for mentions, replies and its name.',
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
  approveSends: { label: 'Approve each send', hint: 'DSH asks you here before the agent posts to the room.' },
  keepConversation: {
    label: 'Keep the same conversation',
    hint: 'After a restart the room returns to the same conversation, so a private chat does not become the room’s.',
  },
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
    hint: 'Who may answer approvals and questions from the room, and use !stop, !steer and !status. One user ID on each line.',
  },
  reply: {
    label: 'Answers',
    hint: 'What the main room sees of a turn.',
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
    hint: 'The agent sees files and can save them in the workspace. Voice notes are not transcribed.',
  },
  edits: { label: 'Edits', hint: 'The agent gets the corrected text of an edited message.' },
  fallbackReply: {
    label: 'Always answer',
    hint: 'If the agent sends nothing, its final text is posted. Not while each send needs approval.',
  },
}

const states: Record<State, { label: string; text: string }> = {
  disabled: { label: 'Off', text: 'The bridge is off. Fill in the fields below and save.' },
  'missing-settings': { label: 'Not set up', text: 'Fill in the fields below and save.' },
  'missing-credential': {
    label: 'Not signed in',
    text: 'Enter the account’s password or an access token, and save.',
  },
  connecting: { label: 'Connecting', text: 'Connecting to the homeserver…' },
  bound: { label: 'Connected', text: 'The room is connected to a conversation.' },
  unbound: {
    label: 'No conversation',
    text: 'The workspace has no conversation for the room yet. Start one there and send it a message.',
  },
  failed: { label: 'Stopped', text: 'The bridge has stopped. See DSH’s terminal output, then restart DSH.' },
}

const details: Record<Detail, string> = {
  'invalid-settings': 'A saved setting is not valid. Correct it and save.',
  'credential-unavailable':
    'DSH could not read or save a credential. Check .credentials.yaml in the DSH home, then restart DSH.',
  'workspace-not-found': 'The saved workspace no longer exists. Choose another and save.',
  'session-inspection-failed':
    'DSH could not read the workspace’s conversations. See DSH’s terminal output, then restart DSH.',
  'tool-registration-failed': 'DSH did not accept the Matrix tools. Remove any other Matrix plugin, then restart DSH.',
  'matrix-start-failed': 'The bridge stopped on an internal error. See DSH’s terminal output, then restart DSH.',
  'addon-unavailable':
    'The plugin’s native part could not be loaded. Install a build for this platform, then restart DSH.',
  'host-unsupported':
    'This DSH release lacks something that the plugin needs. Update the plugin; DSH’s terminal output says what is missing.',
  'server-unreachable': 'The homeserver cannot be reached. Check its URL and your network.',
  'server-error': 'The homeserver answers with errors. If that lasts, ask its administrator.',
  'rate-limited': 'The homeserver is limiting how often this account may sign in or send. Nothing needs changing.',
  'not-a-homeserver': 'That address is not a Matrix homeserver. Use the server’s own URL, not that of a web client.',
  'certificate-untrusted':
    'The homeserver’s TLS certificate is not trusted. Renew it, or have this machine trust its issuer.',
  'token-rejected': 'The homeserver rejected the access token. Save the account’s password or a new token.',
  'wrong-account': 'The access token belongs to another account. Correct the user ID or the token.',
  'wrong-password': 'The homeserver rejected the password. Correct it or the user ID, and save.',
  'password-unsupported':
    'The homeserver does not offer password sign-in. Clear the password and enter an access token.',
  'crypto-store-failed':
    'The encryption store cannot be read or written. Check the disk. If the store is damaged, stop DSH and move dsh-matrix/devices in the DSH home aside.',
  'room-not-joined': 'The account is not in that room. Invite it, check the connection, and join the invitation.',
  'room-alias-unknown': 'No room has that alias. Correct it, or check the connection and pick a room.',
  'removed-from-room': 'The account has left the room or was removed. Invite it again, check the connection, and join.',
  'room-upgraded': 'The room was replaced by a new one. Have the account join it and save it as the room.',
  'encryption-needs-password':
    'The room is encrypted, and another client already uses this token’s device. Give the plugin the account’s password, so that it can have a device of its own.',
  'disk-full': 'The disk that holds the DSH home is full. Free some space.',
  'journal-damaged':
    'The plugin’s journal is damaged. Stop DSH and move the dsh-matrix/journal.sqlite files in the DSH home aside.',
  'journal-too-new': 'The journal was written by a newer dsh-parley. Update the plugin, then restart DSH.',
  'journal-locked': 'Another DSH with the same home runs the bridge. Stop one of the two.',
  'journal-unavailable':
    'The journal cannot be read or written. Check the permissions of the DSH home, then restart DSH.',
  'conversation-archived': 'The room’s conversation was archived. Write to another one in the workspace.',
  'conversation-deleted': 'The room’s conversation was deleted. Write to another one in the workspace.',
  'backlog-full':
    'Too many messages are waiting, so newer ones stay on the homeserver for now. See whether the conversation is waiting for you.',
  'no-account': 'Enter the homeserver, the user ID and the password above, and save.',
  'same-room': 'Other machines need a room of their own. Set remote.roomId to another room than the one above.',
  'room-not-encrypted': 'The room for other machines is not encrypted, so it is not used. Turn on its encryption.',
  'device-unsigned': 'Other machines trust only a signed device. Enter the account’s recovery key, and save.',
  'machine-name-taken': 'Another user has a machine of this name. Whoever used it second must change remote.machine.',
  'carried-elsewhere': 'Another DSH on this machine carries the mail. This one takes over when that one stops.',
  'no-workspace': 'The room has no workspace. Choose one below, or as an owner send !use there.',
  'conversation-not-created':
    'DSH did not create the conversation. Check the settings preset and permissions; DSH’s terminal output says why.',
  'served-elsewhere': 'Another machine on this account serves the owners’ rooms.',
  'too-many-rooms': 'The agent is in 1,000 rooms, which is its limit. Remove it from one first.',
  'too-many-chats': 'The agent has 10,000 chats, which is its limit, so it does not answer in new threads.',
  'account-locked':
    'The homeserver has locked the account. Ask its administrator. The bridge goes on by itself once the lock is lifted.',
  'account-deactivated': 'The account is deactivated. Make a new one for the agent.',
  'device-limit':
    'The account has as many devices as the homeserver allows. Remove one in a Matrix client, then check the connection.',
  'policy-refused':
    'The homeserver’s policy bars the account, for example until it accepts the terms. Sign in with a Matrix client to see why, then check the connection.',
  'sign-in-ended': 'The sign-in has ended. Sign in through the browser again.',
  'browser-unsupported': 'This homeserver offers no sign-in through the browser. Enter the account’s password.',
  'browser-denied': 'The sign-in was refused in the browser. Start it again.',
  'browser-expired': 'The code was not entered in time. Start the sign-in again.',
  'keys-withheld':
    'A member’s client keeps its keys from this device, which is not signed. Enter the recovery key, or verify this device from another session of the agent’s account.',
  'crosstalk-unavailable': 'The crosstalk directory cannot be written. Run dsh-parley doctor.',
}

const counters: Record<keyof Counters, (count: number) => string> = {
  waiting: (count) => `Messages waiting for the conversation: ${count}`,
  setAside: (count) => `Deliveries set aside: ${count}`,
  undecrypted: (count) => `Messages waiting for their keys: ${count}`,
  undecryptable: (count) => `Messages whose keys never came: ${count}`,
  sendsPending: (count) => `Sends on their way: ${count}`,
  sendsUnknown: (count) => `Sends that may not have arrived: ${count}`,
}

const recovery: Record<Recovery, string> = {
  'key-missing': 'The account has a recovery key. Enter it, so that this device can be signed and use the key backup.',
  'key-wrong': 'The recovery key is not this account’s. Correct it and save.',
  'key-not-saved':
    'DSH could not save a recovery key, so the account has no identity yet. Make the credential writable, then restart DSH.',
  'no-secret-storage':
    'The account’s identity is not stored on the server. Set up recovery in the client that made it, then enter the key here.',
  refused: 'The homeserver refused to take the identity or this device’s signature. Set the password.',
}

const doubts: Record<Doubt, string> = {
  unsigned: 'Wrote from a session that they have not verified. They can verify it in their Matrix client.',
  'identity-changed':
    'Their identity has changed. Ask them by another way whether they reset it, and accept it only if so.',
  'own-identity-locked':
    'This device needs the account’s present recovery key before it trusts the account’s other devices.',
}

const presence: Record<Presence, string> = { running: 'Working', idle: 'Idle', ready: 'Wakes on a message' }

export const en = {
  title: 'Parley',
  description: 'Lets a conversation talk in a Matrix room and with other conversations.',
  fields,
  states,
  details,
  counters,
  recovery,
  remote: (machine: string, others: string) => `This machine is “${machine}”. Other machines: ${others || 'none yet'}.`,
  doubted: { title: 'Not trusted', doubts, accept: 'Accept identity' },
  phone: {
    hint: 'Switches on answers with live progress, formatting, typing, threads, reactions and attachments. In a direct chat every message gets an answer.',
    recommended: 'Recommended',
    public: 'Approvals and questions are posted with their arguments, and every member of the room can read them.',
    noImages: 'This conversation’s model does not take images. It can save them, but cannot see them.',
  },
  device: {
    name: (id: string) => `Device ${id}`,
    signed: 'Signed',
    unsigned: 'Not signed',
    backup: 'Keys backed up',
    noBackup: 'No key backup',
    noKeys: 'It makes its keys when a room is encrypted',
  },
  status: {
    loading: 'Loading…',
    offline: 'DSH is not answering. The card keeps trying.',
    platform: (platform: string) => `Platform: ${platform}.`,
    boundTo: (title: string) => `The room is connected to the conversation “${title}”.`,
    field: (label: string) => `Needs attention: ${label}.`,
    wait: (seconds: number) => `It asks for a wait of ${seconds} s.`,
    account: 'The account is connected. Invite the agent to a room.',
    unused: (label: string) =>
      `“${label}” is for the main room, and there is none. For other rooms, set it in rooms['*'].`,
    takeOver: 'Serve them here',
    useSuccessor: 'Use the new room',
  },
  form: {
    advanced: 'Advanced',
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
    blankKeeps: 'Leave blank to keep the saved one',
    fromEnvironment: (name: string) => `Set by the environment variable ${name}, so it cannot be changed here.`,
  },
  check: {
    run: 'Check connection',
    saveAndRun: 'Save and check connection',
    busy: 'Checking…',
    hint: 'Lists the account’s rooms too. Nothing is sent or joined.',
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
    joinFailed: 'Could not join.',
  },
  audience: {
    everyone: 'Every member of the room can instruct the agent. To limit that, list allowed senders under Advanced.',
    powers: (preset: string, policy: string) =>
      `The conversation has the preset “${preset}” and the approval policy “${policy}”.`,
    unknown: 'unknown',
  },
  served: { title: 'Rooms', main: 'Main room', private: 'Private', waiting: (count: number) => `${count} waiting` },
  kept: {
    label: (title?: string): string => (title ? `Kept conversation: “${title}”` : 'A conversation is kept'),
    hint: 'Forget it, and the room takes the one that you last wrote to.',
    forget: 'Forget',
  },
  peers: {
    title: 'Crosstalk peers',
    hint: 'Conversations can message each other by these names.',
    none: 'No conversation can be reached yet.',
    off: 'Crosstalk is off.',
    presence,
    copy: 'Copy name',
    copied: 'Copied',
    copyFailed: 'Could not copy',
  },
}

/** English sets the shape of a dictionary. */
export type Strings = typeof en
