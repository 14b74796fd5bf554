// From an empty card to the first answer, on a homeserver with its own rate limits.
import assert from 'node:assert/strict'
import { readFileSync } from 'node:fs'
import { test } from 'node:test'
import { Tab } from '../../harness/browser.mjs'
import { createWorkspace } from '../../harness/conversation.mjs'
import { Element } from '../../harness/element.mjs'
import { homeserver, host } from '../../harness/fixture.mjs'
import { freePort } from '../../harness/loopback.mjs'
import { recoveryKeyOf } from '../../harness/machines.mjs'
import { User } from '../../harness/matrix.mjs'
import { echo, Room } from '../../harness/rooms.mjs'
import { startStockSynapse } from '../../harness/synapse.mjs'
import { until } from '../../harness/until.mjs'

const [AGENT, PASSWORD, OWNER, SERVER] = ['The agent’s Matrix ID', 'Its password', 'Your Matrix ID', 'Its homeserver']

test('the first run', async (t) => {
  // Its name is its address, so that it can be found from an ID.
  const [synapse, other, dsh] = await Promise.all([
    startStockSynapse({ server_name: '127.0.0.1:$PORT' }),
    homeserver(),
    host(t, {}),
  ])
  t.after(() => (Element.stopAll(), synapse.stop()))
  const [bot, second] = [
    await User.register(synapse.url, 'Wren', 'wren'),
    await User.register(synapse.url, 'Lark', 'lark'),
  ]
  const person = await Element.start(await User.register(synapse.url, 'Ada', 'ada'))
  const name = new URL(synapse.url).host
  dsh.model.handler = echo
  const tab = await Tab.onCard(t, dsh)
  const { keyboard } = tab.page
  const overview = () => dsh.rpc('overview', {}, '/dsh-matrix')
  const fails = async (values, cause) => {
    await tab.fill(values)
    await tab.button('Connect').click()
    await tab.shows(cause).catch(async () => assert.fail(`${cause} is not in:\n${await tab.card.innerText()}`))
  }
  const invitations = () => person.client.getRooms().filter((room) => room.getMyMembership() === 'invite')
  const accept = async (agent) => {
    const { roomId } = await until(() => invitations()[0], 'the invitation')
    await person.join(roomId)
    const room = new Room({ dsh, person, bot: agent, model: dsh.model }, roomId)
    await room.next(/^Hello!.*!help/)
    await person.learnDevice(agent.userId, (await dsh.readiness()).device.id)
    return room
  }
  let room

  await t.test('each mistake is named, and saves nothing', async () => {
    await tab.shows('Not set up')
    await tab.screenshot('first-run')
    await fails({ [AGENT]: 'wren' }, /not valid\. An account that .* like @agent:example\.org/)
    await fails({ [AGENT]: `wren@${name}` }, new RegExp(`Did you mean ${bot.userId}\\?`))
    await tab.screenshot('first-run-mistake')
    await fails({ [AGENT]: bot.userId }, `Nothing was saved. Correct “${PASSWORD}”.`)
    await fails({ [PASSWORD]: 'wrong', [OWNER]: `@Ada:${name}` }, new RegExp(`Did you mean ${person.userId}\\?`))
    await fails({ [OWNER]: bot.userId }, /needs an account of its own/)
    await fails({ [OWNER]: `@adda:${name}` }, 'Nothing was saved. Correct “Its workspace”.')
    await tab.shows(/DSH has no workspace yet/)
    await createWorkspace(dsh)
    await until(() => tab.field('Its workspace').inputValue())
    assert.equal(await tab.field(SERVER).count(), 0)
    await fails({ [AGENT]: `@wren:127.0.0.1:${await freePort()}` }, /No homeserver was found/)
    await fails({ [AGENT]: bot.userId, [SERVER]: other.url }, /does not host this account/)
    await fails({ [SERVER]: '' }, /no account with your Matrix ID/)
    await fails({ [OWNER]: person.userId }, /rejected the password/)
    await tab.field(PASSWORD).fill(bot.password)
    await tab.button('Sign in through the browser').click()
    await tab.shows(/offers no sign-in through the browser/)
    assert.deepEqual(
      [(await overview()).settings.userId, (await overview()).credentials.DSH_MATRIX_PASSWORD.configured],
      ['', false],
    )
  })

  await t.test('one press, by keyboard, opens an encrypted chat that answers', async () => {
    await tab.field(PASSWORD).focus()
    await keyboard.press('Tab')
    await keyboard.type(` ada:${name} `)
    await keyboard.press('Enter')
    await tab.shows(`Signed in as ${bot.userId}.`)
    await tab.shows(/Accept the agent’s invitation/)
    await tab.shows(/no session of yours is verified\. In Element/)
    await tab.card.locator(':focus').waitFor()
    await tab.screenshot('invited')
    const form = {
      userId: bot.userId,
      password: bot.password,
      owner: person.userId,
      workspaceId: (await overview()).settings.workspaceId,
    }
    const again = () => dsh.rpc('setUp', form, '/dsh-matrix')
    assert.deepEqual(await Promise.all([again(), again()]), [{}, {}])

    room = await accept(bot)
    await again()
    await room.say('ask-first')
    await room.next(/^re ask-first$/)
    assert.deepEqual([await room.rest(), (await bot.request('GET', '/joined_rooms')).joined_rooms], [[], [room.id]])
    assert.equal((await bot.request('GET', '/devices')).devices.length, 2)
    await person.crossSign()
    for (const text of ['Can approve from Matrix.', 'Encrypted', 'Conversation: “ask-first”', '2 members, with Ada'])
      await tab.shows(text)
    await tab.shows('Not trusted')
    await room.say('ask-second')
    await room.next(/^re ask-second$/)
    await tab.card.getByText('Not trusted').waitFor({ state: 'detached' })
    await tab.screenshot('connected')
  })

  await t.test('the recovery key reaches the page only on a press, and only until it is saved', async () => {
    await tab.button('Download the recovery key').waitFor()
    const seen = `${await tab.page.content()}${await Promise.all(tab.answers)}`
    for (const secret of [bot.password, recoveryKeyOf(dsh)]) assert.ok(!seen.includes(secret))
    const [download] = await Promise.all([
      tab.page.waitForEvent('download'),
      tab.button('Download the recovery key').click(),
    ])
    assert.equal(readFileSync(await download.path(), 'utf8'), `${recoveryKeyOf(dsh)}\n`)
    const other = { userId: second.userId, password: second.password, owner: person.userId, workspaceId: 'any' }
    assert.deepEqual(await dsh.rpc('setUp', other, '/dsh-matrix'), { detail: 'recovery-key-unsaved' })
    await tab.confirm('I have saved it')
    await tab.hides('Download the recovery key')
    assert.deepEqual(await dsh.rpc('recoveryKey', {}, '/dsh-matrix'), { key: null })
  })

  await t.test('a change of account leaves the old one running until the new one works', async () => {
    await tab.expand('Change account')
    await fails({ [AGENT]: second.userId, [PASSWORD]: 'wrong' }, /rejected the password/)
    await tab.button('Sign in through the browser').click()
    await tab.shows(/offers no sign-in through the browser/)
    await room.ask()
    await fails({ [PASSWORD]: second.password }, `Signed in as ${second.userId}.`)
    await tab.hides('Conversation: “ask-first”')
    await (await accept(second)).ask()
    await until(async () => (await bot.request('GET', '/devices')).devices.length === 1)
    await tab.button('Download the recovery key').waitFor()
  })

  await t.test('a homeserver’s limit on sign-ins is named, with the wait', async () => {
    await tab.confirm('I have saved it')
    await tab.expand('Change account')
    for (let tries = 0; !(await tab.text(/It asks for a wait of \d+ s/).count()); tries++) {
      assert.ok(tries < 6)
      await fails({ [AGENT]: `@nobody:${name}`, [PASSWORD]: `wrong-${tries}` }, /rejected the password|asks for a wait/)
    }
    await dsh.status({ state: 'bound', userId: second.userId })
  })
})
