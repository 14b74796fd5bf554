// Corrections, second tabs and slow actions, on a homeserver with its own rate limits.
import assert from 'node:assert/strict'
import { test } from 'node:test'
import { Tab } from '../../harness/browser.mjs'
import { owned, Room } from '../../harness/rooms.mjs'
import { startStockSynapse } from '../../harness/synapse.mjs'
import { until } from '../../harness/until.mjs'

test('what is changed on the card', async (t) => {
  const synapse = await startStockSynapse()
  t.after(() => synapse.stop())
  const bridge = await owned(t, { synapse, dsh: {} })
  const { dsh, bot, person, proxy } = bridge
  const call = (endpoint, payload = {}) => dsh.rpc(endpoint, payload, '/dsh-matrix')
  const saved = async () => (await call('overview')).settings
  const team = await Room.served(bridge, { name: 'Team' })
  const guest = await team.admit('Bo')
  const tab = await Tab.onCard(t, dsh)

  await t.test('a room shows what is in force, and can hold a value that equals the inherited one', async () => {
    await bridge.change({ guests: 'full', permissions: 'readonly' })
    await tab.shows('Guests may do anything')
    await tab.expand('Manage: Team')
    assert.equal(await tab.field('What guests may do').locator('option:checked').innerText(), 'Inherit: Anything')
    await tab.field('What guests may do').selectOption('full')
    await tab.field('Permission preset').selectOption('read-only')
    await tab.save()
    await bridge.change({ guests: 'none', permissions: '' })
    await tab.shows('This room’s own')
    await team.ask({}, guest)
    await tab.shows('Tokens today: 120')
    await tab.screenshot('room-in-force')
  })

  await t.test('another tab’s change to a list is shown, and is replaced only by a second save', async () => {
    const other = (approvers) => call('saveRoom', { roomId: team.id, settings: { approvers } })
    await other([guest.userId])
    await tab.expand('More settings')
    await until(async () => (await tab.field('Approvers').inputValue()) === guest.userId)
    await tab.field('Approvers').fill(`${guest.userId}\n@cy:hs.test`)
    await other([])
    await tab.button('Save').click()
    await tab.shows('It was changed elsewhere to: none')
    await tab.screenshot('conflict')
    assert.deepEqual((await saved()).rooms[team.id].approvers, [])
    await tab.field('Approvers').fill('@cy:hs.test')
    await tab.save()
    await tab.shows('May do anything: @cy:hs.test')
  })

  await t.test('a slow join undoes no save', async () => {
    const roomId = await guest.createRoom([], { name: 'Slow', invite: [bot.userId] })
    const [reached, held] = [Promise.withResolvers(), Promise.withResolvers()]
    proxy.hook = ({ path }) => path.includes('/join') && (reached.resolve(), held.promise)
    const joining = call('join', { roomId })
    await reached.promise
    await tab.field('Tokens a day').fill('5000')
    await tab.save()
    held.resolve()
    assert.deepEqual(await joining, {})
    assert.partialDeepStrictEqual((await saved()).rooms, { [roomId]: {}, [team.id]: { dailyTokens: 5000 } })
  })

  await t.test('a room’s settings do not keep the agent there, and can be removed once it has left', async () => {
    await person.inRoom('POST', team.id, '/leave', {})
    await until(async () => !(await bot.request('GET', '/joined_rooms')).joined_rooms.includes(team.id))
    await tab.expand('Defaults')
    await tab.button(`Remove: ${team.id}`).click()
    await until(async () => !(team.id in (await saved()).rooms))
  })

  await t.test('a leave that is refused is named, and a set-up that is cancelled changes nothing', async () => {
    const refusal = { status: 403, body: { errcode: 'M_FORBIDDEN' } }
    proxy.hook = (exchange) => exchange.path.endsWith('/leave') && exchange.respond(refusal)
    assert.deepEqual(await call('leave', { roomId: bridge.roomId }), { detail: 'leave-refused' })

    const [before, reached, held] = [await saved(), Promise.withResolvers(), Promise.withResolvers()]
    proxy.hook = ({ path }) => path.endsWith('/login') && (reached.resolve(), held.promise)
    await tab.expand('Change account')
    await tab.fill({ 'The agent’s Matrix ID': guest.userId, 'Its password': guest.password })
    await call('recoveryKeySaved')
    await tab.button('Connect').click()
    await reached.promise
    await tab.button('Cancel').click()
    await tab.button('Connect').waitFor()
    held.resolve()
    await until(() => proxy.requests.some(({ path, open }) => path.endsWith('/logout') && !open))
    assert.deepEqual([await saved(), (await guest.request('GET', '/devices')).devices.length], [before, 1])
    await bridge.room.ask()
  })

  await t.test('a token is tried as a password is', async () => {
    const form = { userId: bot.userId, owner: person.userId, workspaceId: bridge.workspace.workspaceId }
    assert.deepEqual(await call('setUp', { ...form, token: guest.token }), { detail: 'wrong-account' })
    assert.deepEqual(await call('setUp', { ...form, token: `Bearer ${bot.token} ` }), {})
    await dsh.status({ state: 'bound', userId: bot.userId })
  })

  await t.test('each new password is tried, and a corrected owner is the only one', async () => {
    const form = { userId: bot.userId, password: bot.password, workspaceId: bridge.workspace.workspaceId }
    for (const owner of [guest, person]) assert.deepEqual(await call('setUp', { ...form, owner: owner.userId }), {})
    assert.deepEqual((await saved()).owners, [person.userId])
    await tab.expand('Account')
    await tab.field('Password').fill('wrong')
    await tab.card.getByRole('button', { name: 'Save', exact: true, disabled: false }).click()
    await tab.shows(/rejected the password/)
    await dsh.restart()
    await dsh.status({ state: 'bound' })
    assert.equal((await bot.request('GET', '/devices')).devices.length, 2)
  })

  await t.test('of 1,000 rooms a few are drawn, and any is found', async () => {
    const ids = Array.from({ length: 990 }, (_, at) => `!room${at}:hs.test`)
    proxy.hook = (exchange) =>
      exchange.path.includes('!room') && exchange.respond({ status: 403, body: { errcode: 'M_FORBIDDEN' } })
    await bridge.change({ rooms: Object.fromEntries(ids.map((id) => [id, {}])) })
    await tab.revisit()
    await tab.shows(/^And 98\d more/)
    await tab.screenshot('many-rooms')
    await tab.field('Search: Rooms').fill(' !ROOM987')
    await tab.button('Manage: !room987:hs.test').click()
    await tab.field('What guests may do').selectOption('talk')
    await tab.save()
    assert.deepEqual((await saved()).rooms[ids[987]], { guests: 'talk' })
  })
})
