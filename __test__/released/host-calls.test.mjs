// However a call to DSH fails, the addon reports it and the process lives on.
import assert from 'node:assert/strict'
import { test } from 'node:test'
import { startBridge } from '../../bench/stand-in.mjs'
import { homeserver } from '../../harness/fixture.mjs'
import { User } from '../../harness/matrix.mjs'
import { scratch } from '../../harness/process.mjs'
import { until } from '../../harness/until.mjs'
import { addon } from './addon.mjs'

/** Starts the stand-in with its own way to list conversations. */
async function startWith(listSessions) {
  const bot = await User.register((await homeserver()).url, 'Wren')
  function MatrixBridge(options, conversations) {
    return new addon.MatrixBridge({ ...options, host: { ...options.host, listSessions } }, conversations)
  }
  return startBridge({ ...addon, MatrixBridge }, { ...bot, home: scratch('home'), roomId: await bot.createRoom([]) })
}

function fail() {
  throw new Error('broken')
}

for (const [fault, failing] of Object.entries({
  throws: fail,
  rejects: async () => fail(),
  'rejects with no error': () => Promise.reject(Symbol('broken')),
  'answers with the wrong type': async () => 42,
  'has an answer that throws as it is read': async () => Object.defineProperty([], 0, { get: fail }),
})) {
  test(`a function that ${fault} shows in the status, and is called again`, async (t) => {
    let answer = failing
    const bridge = await startWith(() => answer())
    t.after(() => bridge.stop())
    await until(async () => (await bridge.readiness()).detail === 'session-inspection-failed')
    // A plain value counts as an answer too.
    answer = () => ['session']
    await until(async () => (await bridge.readiness()).state === 'bound')
  })
}

test('what is no function is refused at once', () => assert.rejects(startWith('text'), /listSessions/))
