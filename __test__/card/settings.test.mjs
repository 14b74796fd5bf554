import assert from 'node:assert/strict'
import { readdirSync, rmSync } from 'node:fs'
import { join } from 'node:path'
import { test } from 'node:test'
import { TOKEN } from '../../harness/bridge.mjs'
import { Tab } from '../../harness/browser.mjs'
import { Conversation } from '../../harness/conversation.mjs'
import { bound, host, prepared } from '../../harness/fixture.mjs'
import { since } from '../../harness/hosts.mjs'
import { isSend, isSync } from '../../harness/proxy.mjs'

const EVERYONE = /Every member of the room can instruct the agent/
const overview = (dsh) => dsh.rpc('overview', {}, '/dsh-matrix')

test('a main room is set up by hand, and the card follows DSH through a restart', async (t) => {
  const bridge = await prepared(t, { room: { name: 'Book club' } })
  const { dsh, bot, proxy } = bridge
  const tab = await Tab.onCard(t, dsh)
  await tab.expand('Account')
  await tab.fill({ 'Homeserver URL': proxy.url, 'User ID': bot.userId })
  await tab.button('Save and check connection').click()
  await tab.shows(/The agent is not signed in/)
  await tab.field('Password').fill(bot.password)
  assert.ok(!(await tab.page.content()).includes(bot.password))
  await tab.button('Save and check connection').click()
  await tab.shows('In the room: not checked')
  await tab.shows('Needs attention: Room.')
  await tab.button('List rooms').click()
  await tab.button('Use: Book club').click()
  await tab.save()
  await tab.shows('Needs attention: Workspace.')
  await tab.field('Workspace').selectOption(bridge.workspace.workspaceId)
  await tab.save()
  await tab.shows('The room is connected to the conversation “Title”.')
  await tab.screenshot('main-room')

  await dsh.stop()
  await tab.shows(/DSH is not answering/)
  await dsh.start()
  await tab.revisit()
  await tab.shows('The room is connected to the conversation “Title”.')
  await bridge.delivered(await bridge.mention('Hello'))
})

test('editing a bound bridge', async (t) => {
  const bridge = await bound(t, { settings: { keepConversation: true, markdown: ' True' } })
  const { dsh, bot, person, proxy } = bridge
  const tab = await Tab.onCard(t, dsh)

  await t.test('the kept conversation can be forgotten', async () => {
    await tab.expand('Main room')
    await tab.shows('Kept conversation: “Title”')
    const { sessionId } = await Conversation.create(dsh, bridge.workspace)
    await tab.button('Forget').click()
    await dsh.status({ state: 'bound', sessionId })
  })

  await t.test('a switch that was typed into the file shows as the bridge reads it', async () => {
    assert.equal(await tab.field('Markdown').isChecked(), true)
    await tab.field('Wake on its name').selectOption('As a whole word')
    await tab.field('Keep the same conversation').uncheck()
    await tab.save()
    await tab.shows('Saved.')
    await tab.button('Main room').click()
    await tab.expand('Defaults', 'More settings')
  })

  for (const label of ['Allowed senders', 'Approvers']) {
    await t.test(`an invalid value in ${label} is unfolded and pointed out, and nothing is saved`, async () => {
      const before = (await overview(dsh)).settings
      await tab.field('Respond to every message').check()
      await tab.field(label).fill('ada')
      await tab.button('More settings').click()
      await tab.button('Save').click()
      await tab.shows(`Nothing was saved. Correct “${label}”.`)
      await tab.card.locator('textarea[aria-invalid=true]:focus').waitFor()
      assert.deepEqual((await overview(dsh)).settings, before)
      await tab.button('Discard').click()
      await tab.hides(/Nothing was saved/)
      assert.equal(await tab.field('Respond to every message').isChecked(), false)
    })
  }

  await t.test('it warns until senders are listed, and saves each kind of control', async () => {
    await tab.shows(EVERYONE)
    await tab.shows('The conversation has the preset “standard” and the approval policy “ask”.')
    await tab.field('Allowed senders').fill(` ${person.userId} \n\n*:example.org\n`)
    await tab.field('Approve each send').press('Space')
    await tab.shows(EVERYONE)
    await tab.save()
    await tab.hides(EVERYONE)
    assert.partialDeepStrictEqual((await overview(dsh)).settings, {
      allowedSenders: [person.userId, '*:example.org'],
      nameMatch: 'word',
      approveSends: true,
      keepConversation: false,
    })
  })

  await t.test('edits outlast the card', async () => {
    await tab.field('Catch up (hours)').fill('2')
    if (since('0.1.7'))
      await tab.page
        .getByRole('button', { name: /^New session/i })
        .first()
        .click()
    else await tab.page.keyboard.press('Escape')
    await tab.card.waitFor({ state: 'detached' })
    await tab.unfold()
    await tab.shows('Unsaved')
    await tab.save()
    assert.equal((await overview(dsh)).settings.catchUpHours, 2)
  })

  await t.test('the token is write-only, and no result outlives the values that it was for', async () => {
    await tab.expand('Account')
    const check = async (finding) => {
      await tab.button(/check connection$/i).click()
      await tab.shows(finding)
    }
    await check('Account: OK')
    await tab.field('Access token').fill('syt_wrong')
    await check(/rejected the access token/)
    await dsh.status({ state: 'bound' })

    await tab.button('Clear: Access token').click()
    await tab.save()
    await tab.shows('Not signed in')
    assert.equal(await tab.text(/Account: failed|rejected the access token/).count(), 0)
    assert.equal((await overview(dsh)).credentials[TOKEN].configured, false)

    await tab.field('Access token').fill(bot.token)
    await tab.save()
    await tab.shows('Set')
    assert.equal(await tab.field('Access token').inputValue(), '')
    const seen = [await tab.page.content(), ...(await Promise.all(tab.answers))]
    assert.ok(seen.some((text) => text.includes('"credentials"')))
    assert.ok(!seen.some((text) => text.includes(bot.token)))
    assert.ok(!proxy.requests.some(isSend))
  })
})

test('a check changes nothing, and an invitation is joined only on the click', async (t) => {
  const bridge = await prepared(t, { room: { name: 'Book club' } })
  const { dsh, bot, person, proxy } = bridge
  const name = '<img src=x> & <b>friends</b>'
  const invited = await person.createRoom([], { name, preset: 'private_chat', invite: [bot.userId] })
  await person.encrypt(invited)
  const withdrawn = await person.createRoom([], { name: 'Maybe', preset: 'private_chat', invite: [bot.userId] })
  // With no workspace the bridge stays away from the homeserver, so every request is the check's.
  await bridge.connect({ workspaceId: '' }, { state: 'missing-settings' })
  const tab = await Tab.onCard(t, dsh)

  await tab.expand('Main room')
  await tab.button('List rooms').click()
  for (const text of ['Server: OK', 'Account: OK', 'In the room: OK', 'Not encrypted', name]) await tab.shows(text)
  await tab.shows(`Invited by ${person.userId}`)
  assert.equal(await tab.card.locator('img, b').count(), 0)
  assert.deepEqual(
    proxy.requests.filter(({ method }) => method !== 'GET').map(({ path }) => path),
    [],
  )
  assert.deepEqual(
    proxy.requests.filter(isSync).map(({ query }) => query.has('since')),
    [false],
  )
  await tab.screenshot('check')

  await person.inRoom('POST', withdrawn, '/kick', { user_id: bot.userId })
  await tab.button('Join: Maybe').click()
  await tab.hides('Maybe')
  await tab.button(`Join: ${name}`).click()
  await tab.button(`Use: ${name}`).click()
  assert.equal(await tab.field('Room').inputValue(), invited)
  assert.equal(await tab.text('Not encrypted').count(), 0)
  await tab.button('Save and check connection').click()
  await tab.card.getByRole('status').getByText('Encrypted', { exact: true }).waitFor()
  assert.ok((await bot.request('GET', '/joined_rooms')).joined_rooms.includes(invited))

  await proxy.close()
  await tab.button('List rooms').click()
  await tab.shows('Server: failed')
  await tab.shows(/cannot be reached/)
  await proxy.reopen()
})

test('an encrypted room shows the device, its fingerprint and its signature, and no secret', async (t) => {
  const bridge = await bound(t, { encrypted: true })
  const { id, fingerprint } = await bridge.device({ signed: true, backup: true })
  const tab = await Tab.onCard(t, bridge.dsh)
  await tab.expand('Account')
  for (const text of [`Device ${id}`, 'Signed', `Public fingerprint: ${fingerprint.match(/.{1,4}/g).join(' ')}`])
    await tab.shows(text)
  await tab.button('Clear: Recovery key').click()
  await tab.shows(/Make sure that you have a copy/)
  await tab.text(`Device ${id}`).scrollIntoViewIfNeeded()
  await tab.screenshot('device')
  const seen = `${await tab.page.content()}${await Promise.all(tab.answers)}`
  for (const secret of [bridge.bot.password, bridge.recoveryKey()]) assert.ok(secret && !seen.includes(secret), secret)
})

test('when the addon cannot load, the card says so', async (t) => {
  const dsh = await host(t, {})
  await dsh.stop()
  const installed = join(dsh.home, 'profiles/web/node_modules/dsh-parley')
  for (const name of readdirSync(installed)) if (name.endsWith('.node')) rmSync(join(installed, name))
  await dsh.start()
  const tab = await Tab.open(t, dsh)
  await tab.unfold()
  await tab.shows(/native part could not be loaded/)
})

test('Recommended shows what it will change, and saves that alone', async (t) => {
  const bridge = await bound(t, { settings: { typing: true } })
  const { dsh, proxy } = bridge
  await bridge.conversation.useTextModel()
  const tab = await Tab.onCard(t, dsh)
  await tab.expand('Main room', 'Defaults', 'More settings')
  await tab.field('Catch up (hours)').fill('2')
  const apply = async (...changes) => {
    await tab.button('Recommended').click()
    for (const change of changes) await tab.shows(change)
    assert.equal(await tab.text(/^Typing and read receipts:/).count(), 0)
    await tab.screenshot('recommended')
    await tab.button('Apply').click()
    await tab.hides('This will change:')
    return (await overview(dsh)).settings
  }

  const direct = await apply('Markdown: On', 'Respond to every message: On', 'Answers: Its progress and its final text')
  assert.partialDeepStrictEqual(direct, { markdown: true, fallbackReply: true, respondToAll: true, catchUpHours: 24 })
  await tab.shows(/model does not take images/)

  await bridge.addMember('Bo')
  assert.deepEqual(await apply('Respond to every message: Off'), {
    ...direct,
    respondToAll: false,
    fallbackReply: false,
  })

  await proxy.close()
  await tab.button('Recommended').click()
  await tab.card
    .getByRole('alert')
    .getByText(/cannot be reached/)
    .waitFor()
  assert.equal(await tab.button('Apply').count(), 0)
  await proxy.reopen()
})
