// However a program's own functions fail, the addon reports it and the process lives on.
import assert from 'node:assert/strict'
import { test } from 'node:test'
import { homeserver } from '../../harness/fixture.mjs'
import { User } from '../../harness/matrix.mjs'
import { scratch } from '../../harness/process.mjs'
import { until } from '../../harness/until.mjs'
import { startBridge } from '../fixtures/v1/stand-in.mjs'
import { addon } from './addon.mjs'

/** Starts the stand-in with its own way to list conversations. */
async function startWith(listSessions) {
  const bot = await User.register((await homeserver()).url, 'Wren')
  function MatrixBridge(options) {
    return new addon.MatrixBridge({ ...options, host: { ...options.host, listSessions } })
  }
  return startBridge({ MatrixBridge }, { ...bot, home: scratch('home'), roomId: await bot.createRoom([]) })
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
    answer = async () => ['session']
    await until(async () => (await bridge.readiness()).state === 'bound')
  })
}

test('what is no function is refused at once', () => assert.rejects(startWith('text'), /listSessions/))
