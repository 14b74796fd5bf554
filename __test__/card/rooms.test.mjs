// The card of an agent with an owner.
import assert from 'node:assert/strict'
import { test } from 'node:test'
import { Tab } from '../../harness/browser.mjs'
import { prepared } from '../../harness/fixture.mjs'
import { unique } from '../../harness/matrix.mjs'
import { startOAuth } from '../../harness/oauth.mjs'
import { owned, Room } from '../../harness/rooms.mjs'
import { until } from '../../harness/until.mjs'
import { compare } from '../../harness/verification.mjs'

test('rooms come and go on the card, with no reload', async (t) => {
  const bridge = await owned(t)
  const { dsh, bot, person } = bridge
  const tab = await Tab.onCard(t, dsh)
  const saved = async () => (await dsh.rpc('overview', {}, '/dsh-matrix')).settings.rooms
  const stranger = await bridge.newUser('Cy')
  let room

  await t.test('an invitation is named, and can be declined, withdrawn or accepted', async () => {
    const direct = await Room.invite(bridge, { by: stranger })
    await tab.button('Decline: Cy').click()
    await tab.hides('Cy')
    assert.equal((await stranger.inRoom('GET', direct.id, `/state/m.room.member/${bot.userId}`)).membership, 'leave')

    const withdrawn = await Room.invite(bridge, { by: stranger, name: 'Maybe' })
    await tab.shows('Maybe')
    await stranger.inRoom('POST', withdrawn.id, '/kick', { user_id: bot.userId })
    await tab.hides('Maybe')

    room = await Room.invite(bridge, { by: stranger, name: 'Garden' })
    await tab.shows(`Invited by ${stranger.userId}`)
    await tab.screenshot('invitation')
    await tab.button('Join: Garden').press('Enter')
    await tab.shows('2 members, with Cy')
    await tab.card.locator(':focus').waitFor()
    assert.deepEqual(await saved(), { [room.id]: {} })
  })

  await t.test('a room has settings of its own, which apply at once', async () => {
    await tab.expand('Manage: Garden')
    await tab.shows('Guests’ tools need an approval')
    await tab.expand('More settings')
    assert.equal(
      await tab.field('Answers').locator('option:checked').innerText(),
      'Inherit: Its progress and its final text',
    )
    await tab.field('Approvers').fill('@Cy:hs.test')
    await tab.button('Save').click()
    await tab.shows(/Did you mean @cy:hs\.test\?/)
    await tab.button('Approvers. Inherit: none').click()
    await tab.field('What guests may do').selectOption('none')
    await tab.save()
    await tab.screenshot('room-settings')
    assert.deepEqual(await saved(), { [room.id]: { guests: 'none' } })
    await room.pose({}, stranger)
    await tab.expand('Not answered lately')
    await tab.shows(/Guests are not heard in this room/)
    await tab.confirm('Reset')
    await tab.shows('Guests’ tools need an approval')
    await room.pose({}, stranger)
    await tab.shows(/^Conversation: “ask-\w+( \(Garden\))?”$/)
  })

  await t.test('leaving takes a second press, and the room goes', async () => {
    await tab.confirm('Leave')
    await tab.hides(/^Conversation: “ask-\w+( \(Garden\))?”$/)
    await until(async () => (await dsh.readiness()).rooms.length === 1)
    assert.deepEqual([await saved(), (await bot.request('GET', '/joined_rooms')).joined_rooms], [{}, [bridge.roomId]])
  })

  await t.test('a room is joined by its link, and a wrong address says why until it is changed', async () => {
    const alias = unique('harbour')
    const id = await person.createRoom([], { name: 'Harbour', room_alias_name: alias })
    for (const [address, shown] of [
      ['Harbour', /That is not a room/],
      ['#none:hs.test', /No room has that alias/],
      [` https://matrix.to/#/%23${alias}:hs.test?via=hs.test `, 'Harbour'],
    ]) {
      await tab.field('A room’s address or link').fill(address)
      assert.equal(await tab.card.getByRole('alert').count(), 0)
      await tab.page.keyboard.press('Enter')
      await tab.shows(shown)
    }
    await new Room(bridge, id).ask()
  })

  await t.test('at 390 px the card has the whole screen, and nothing is cut off', async () => {
    await tab.page.setViewportSize({ width: 390, height: 800 })
    await tab.page.emulateMedia({ colorScheme: 'dark' })
    await tab.expand('Defaults', 'More settings')
    await tab.field('Markdown').uncheck()
    await tab.screenshot('phone-settings')
    const [field, save] = [await tab.field('Approvers').boundingBox(), await tab.button('Save').boundingBox()]
    assert.ok(field.width > 260 && save.x >= 0 && save.x + save.width <= 390, JSON.stringify([field, save]))
    await tab.save()
    assert.deepEqual((await saved())['*'], { markdown: false })
    await tab.text(/Signed in as/).scrollIntoViewIfNeeded()
    await tab.screenshot('phone')
  })
})

test('a first run through the browser, and an emoji verification', async (t) => {
  const bridge = await prepared(t, { encrypted: true, dsh: {}, conversation: { blank: true } })
  const { dsh, bot, person, proxy } = bridge
  await person.crossSign()
  const oauth = startOAuth(proxy)
  // The saved address is used for its server name, so that the test looks up no host.
  await bridge.connect({ roomId: '', token: null, password: null }, { state: 'missing-settings' })
  const tab = await Tab.onCard(t, dsh)
  await tab.field('Your Matrix ID').fill(person.userId)
  await tab.button('Sign in through the browser').click()
  await tab.button('Cancel').last().click()
  await tab.hides(`${proxy.url}/link`)
  assert.deepEqual((await dsh.rpc('overview', {}, '/dsh-matrix')).settings.owners, [])
  await tab.button('Sign in through the browser').click()
  await tab.card.locator('form a:focus', { hasText: `${proxy.url}/link` }).waitFor()
  await tab.screenshot('browser')
  await oauth.approve(await tab.card.locator('.parley-code').innerText(), bot)
  await tab.shows('Can approve from Matrix.')
  const room = new Room(bridge, bridge.roomId)
  await room.next(/^Hello!/)

  const { id } = await bridge.device({ signed: true })
  await until(async () => (await person.crypto.getDeviceVerificationStatus(bot.userId, id))?.signedByOwner)
  const client = await compare(await person.crypto.requestVerificationDM(bot.userId, room.id))
  await tab.button('They match').waitFor()
  assert.deepEqual(await tab.card.locator('.parley-emoji span').allInnerTexts(), client.emoji)
  await tab.screenshot('emoji')
  await Promise.all([client.confirm(), tab.button('They match').click(), client.done])
  await tab.shows(/^Verified with/)

  // The right password takes the place of the browser's sign-in.
  await tab.expand('Account')
  await tab.field('Password').fill(bot.password)
  await tab.save()
  await dsh.status({ state: 'bound', byBrowser: false })
  await tab.confirm('Sign out')
  await tab.button('Connect').waitFor()
  await until(async () => (await bot.request('GET', '/devices')).devices.length === 1)
})
