// The addon's rows on a host that stands in for DSH.

const log = (line) => console.error(line)
const nothing = async () => null
/** A bridge that nothing refers to is collected, and stops. */
const running = new Set()

const inspect = async (sessionId) => ({
  sessionId,
  cwd: `/projects/${sessionId}`,
  archived: false,
  subagent: false,
  started: true,
  lastPromptAt: Date.now(),
  lastEventAt: Date.now(),
})

/** Conversations that take a message as an idle DSH does: claimed at once, then logged in a turn with no work to do. */
function conversations(observe, onOffer) {
  const turns = new Map()
  const tell = (sessionId, kind, id, text) => observe({ sessionId, kind, id, text })

  function end(sessionId) {
    turns.delete(sessionId)
    tell(sessionId, 'assistant', undefined, 'Done.')
    tell(sessionId, 'turn-end', undefined, 'completed')
    tell(sessionId, 'idle')
  }

  async function locate({ sessionId, id }) {
    return { place: turns.get(sessionId) === id ? 'logged' : 'absent', busy: turns.has(sessionId) }
  }

  return {
    async offer({ sessionId, id, blocks, source }) {
      if (turns.has(sessionId)) return { place: 'blocked', busy: true }
      onOffer(blocks.join(''))
      turns.set(sessionId, id)
      tell(sessionId, 'running')
      tell(sessionId, 'turn-start')
      // DSH assembles the prompt here.
      await null
      tell(sessionId, 'message', id, source.form)
      setImmediate(end, sessionId)
      return locate({ sessionId, id })
    },
    locate,
    withdraw: locate,
    inspect,
    summarize: inspect,
  }
}

/** Rooms that hand each mention over and post nothing, which is all that a baseline does. */
const listing = (roomIds) => ({
  ...Object.fromEntries(roomIds.map((id) => [id, {}])),
  '*': { reply: 'tools', typing: false, guests: 'full' },
})

/** Every call that the bridge can make of DSH, as `answer(name)` makes it. */
export function hostCalls(answer) {
  const calls = (names) => Object.fromEntries(names.split(/\s+/).map((name) => [name, answer(name)]))
  return {
    ...calls(`readCredential writeCredential listSessions bind unbind respond repeatRequests stopTurn takesImages
      saveImage readFile speak`),
    control: calls(`listing create laterTurns runningWork workspaces replay addWorkspace removeWorkspace commands
      runCommand resumeGoal state workspaceOf models selectModel setPermissions stopWork`),
  }
}

/** `onOffer` gets the text of each envelope. A password wins over a token. `roomId` is the main room, and `roomIds` others. */
export function startBridge(addon, { home, url, userId, roomId, roomIds, token, password }, onOffer = nothing) {
  const credentials = { DSH_MATRIX_ACCESS_TOKEN: token, DSH_MATRIX_PASSWORD: password }
  const answers = {
    readCredential: async (name) => credentials[name] ?? null,
    writeCredential: async ({ name, value }) => void (credentials[name] = value),
    listSessions: async () => ['session'],
    bind: async () => {},
    unbind: async () => {},
    takesImages: async () => false,
    listing: async () => 'listed',
    create: async () => {},
    laterTurns: async () => [],
    runningWork: async () => [],
  }
  const host = hostCalls((name) => answers[name] ?? nothing)
  const settings = { homeserverUrl: url, userId, roomId, workspaceId: 'workspace', rooms: roomIds && listing(roomIds) }
  const dsh = new addon.Conversations(home, String(performance.timeOrigin))
  const sessions = conversations((event) => dsh.observe(event), onOffer)
  const bridge = new addon.MatrixBridge({ dshHome: home, settings, host, sessions, log }, dsh)
  running.add(bridge)
  return bridge
}

/** Serves the conversations `session-0` and up. `onOffer` gets the text of each message. */
export function startCrosstalk(addon, { home, peers }, onOffer = nothing) {
  const ids = Array.from({ length: peers }, (_, index) => `session-${index}`)
  const dsh = new addon.Conversations(home, String(performance.timeOrigin))
  const host = {
    listSessions: async () => ids,
    wake: async (sessionId) => dsh.observe({ sessionId, kind: 'idle' }),
    hasWorkspaces: async () => true,
    stopTurn: nothing,
  }
  const sessions = conversations((event) => dsh.observe(event), onOffer)
  return new addon.CrosstalkNode({ dshHome: home, config: { maxAgentTurns: 1_000_000 }, host, sessions, log }, dsh)
}

/** Calls `send_message` as `session-0`, and gives the status that it reports. */
export async function sendMail(addon, node, to, message) {
  const call = { name: 'send_message', arguments: { to, message } }
  return (await node.callTool('session-0', 'call', call, new addon.Cancellation())).value.status
}
