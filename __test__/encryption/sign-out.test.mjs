// What a sign-in leaves on disk, found by reading the bytes of every file.
import assert from 'node:assert/strict'
import { existsSync, readdirSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { test } from 'node:test'
import { PASSWORD, TOKEN } from '../../harness/bridge.mjs'
import { inJournal } from '../../harness/journal.mjs'
import { unique, User } from '../../harness/matrix.mjs'
import { isSync } from '../../harness/proxy.mjs'
import { owned, Room } from '../../harness/rooms.mjs'
import { until } from '../../harness/until.mjs'

function holding(folder, text) {
  const holds = (path) => {
    try {
      return readFileSync(join(folder, path)).includes(text)
    } catch {
      // A folder, or a file that has just gone.
      return false
    }
  }
  return readdirSync(folder, { recursive: true }).filter(holds)
}

test('signing out', async (t) => {
  const bridge = await owned(t, { encrypted: true, settings: { token: null } })
  const { dsh, proxy, bot, person } = bridge
  const [folder, name] = [join(dsh.home, 'dsh-matrix'), unique('Secret plans')]
  const room = await Room.served(bridge, { name })
  await room.admit('Bo')
  await room.ask()
  const { sessionId } = await room.status()

  /** Leaves a message that waits for the next turn, and an upgrade's copy of the journal. */
  async function leaveTraces() {
    const text = unique('not for the agent')
    await room.say(text)
    await until(() => holding(folder, text).length && holding(folder, name).length)
    for (const version of [1, 2]) {
      const copy = join(folder, `journal.v${version}.sqlite`)
      if (!existsSync(copy)) inJournal(dsh, 'VACUUM INTO ?', copy)
    }
    const { access_token, refresh_token } = JSON.parse(inJournal(dsh, 'SELECT login FROM account')[0].login)
    assert.equal(proxy.requests.findLast(isSync).headers.authorization, `Bearer ${access_token}`)
    return { words: [text, name], tokens: [access_token, refresh_token], stores: readdirSync(join(folder, 'devices')) }
  }
  function gone({ words = [], tokens = [], stores = [] }) {
    const left = () => [
      ...[...words, ...tokens].flatMap((secret) => holding(folder, secret)),
      ...stores.filter((store) => existsSync(join(folder, 'devices', store))),
    ]
    return until(
      () => !left().length,
      () => `nothing to be left; there is ${left()}`,
    )
  }
  const devices = async () => (await bot.request('GET', '/devices')).devices.length
  async function signInAgain() {
    await bridge.change({ userId: bot.userId }, { [PASSWORD]: bot.password })
    await room.status({ state: 'bound', sessionId })
    await person.learnDevice(bot.userId, (await bridge.device({ signed: true })).id)
  }

  await t.test('leaves no token, text, room name or key, and a later sign-in has the conversations', async () => {
    const traces = await leaveTraces()
    await dsh.rpc('signOut', {}, '/dsh-matrix')
    await gone(traces)
    await signInAgain()
    await room.ask()
    await room.status({ sessionId })
  })

  await t.test('a cleared password keeps only the tokens, until the homeserver has been told', async () => {
    const { tokens, ...others } = await leaveTraces()
    await proxy.close()
    await bridge.change({}, { [PASSWORD]: null, [TOKEN]: null })
    await gone(others)
    await dsh.restart('SIGKILL')
    await proxy.reopen()
    await gone({ tokens })
    assert.equal(await devices(), 1)
    await signInAgain()
  })

  await t.test('a change of account ends the old device too', async () => {
    const [traces, other] = [await leaveTraces(), await User.register(bot.url, 'Lark')]
    await bridge.change({ userId: other.userId }, { [PASSWORD]: other.password })
    await dsh.status({ userId: other.userId, state: 'bound' })
    await gone(traces)
    assert.equal(await devices(), 1)
  })
})
