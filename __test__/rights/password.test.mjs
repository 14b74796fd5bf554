// Once an owner has written from a verified session, their password alone is not that owner.
import assert from 'node:assert/strict'
import { test } from 'node:test'
import { MatrixEvent } from 'matrix-js-sdk'
import { Tab } from '../../harness/browser.mjs'
import { Element } from '../../harness/element.mjs'
import { User } from '../../harness/matrix.mjs'
import { calling, reporting, Room } from '../../harness/rooms.mjs'
import { team } from '../../harness/team.mjs'
import { until } from '../../harness/until.mjs'

const counted = (mark) => [calling('counted', { mark }), reporting]

test('an owner who has verified', async (t) => {
  const { bridge, direct, runs } = await team(t, { encrypted: true })
  const { person, bot, dsh, model } = bridge
  const plainRoom = async (name, by = person) => {
    const room = new Room(bridge, await by.createRoom([], { preset: 'private_chat', invite: [bot.userId], name }))
    await room.status({ state: 'bound' })
    return room
  }
  const isOwnerIn = async (room) => {
    await room.request(counted('owner'))
    await room.next(/^result: it ran/)
    assert.deepEqual(await runs(), ['owner'])
  }
  const question = async (name) =>
    (await direct.next(new RegExp(`^Is the unencrypted room “${name}” yours`))).content.body.match(/"(\w+) yes"/)[1]
  const canRead = async (session, { wire }) => {
    const event = new MatrixEvent(structuredClone(wire))
    await session.client.decryptEventIfNeeded(event)
    return !event.isDecryptionFailure()
  }
  /** The session has had every key that was sent before this event. */
  const hasSynced = (session, { event_id }) => until(() => session.client.getRoom(direct.id)?.findEventById(event_id))

  const older = await plainRoom('Older')
  const { word: secret } = await direct.ask()
  await dsh.reload()

  await t.test('keeps a plain room from before, where the encrypted chat cannot be resumed or watched', async () => {
    await isOwnerIn(older)
    const { sessionId } = await direct.conversation()
    await dsh.rpc('session.rename', { sessionId, title: 'Confidential' })
    await dsh.rpc('session.fork', { sessionId })
    await direct.request([calling('guarded', { path: 'x' }), 'Done.'])
    const approval = await direct.prompt()
    await older.command('!status', /^Needs you: Ada: a decision\n/)
    assert.doesNotMatch(await older.command('!peers', /Other peers/), /“Confidential”, serving/)
    await approval.answer('no')
    await direct.next(/^Done/)
    await direct.command('!new', /^Started/)
    assert.doesNotMatch(await older.command('!sessions', /^1\./), /Confidential/)
    const listed = await direct.command('!sessions', /^1\./)
    await direct.command(`!resume ${listed.match(/(\d+)\. Confidential/)[1]}`, /^Continuing/)
  })

  await t.test('is a guest in a plain room that a password has made, and can disown it', async () => {
    const thief = await person.newDevice()
    const room = await plainRoom('Trap', thief)
    await room.request(counted('thief'), {}, thief)
    await room.next(/^You count as a guest here/)
    await (await direct.prompt(/the guest .*"thief"/s)).answer('no')
    await room.next(/^result: Error/)
    assert.deepEqual(await runs(), [])
    const code = await question('Trap')
    await room.say(`${code} yes`, {}, thief)
    await room.command('!sessions', /^You count as a guest here/)
    await direct.command(`${code} no`, /leaves that room/)
    const membership = () => thief.inRoom('GET', room.id, `/state/m.room.member/${bot.userId}`)
    await until(async () => (await membership()).membership === 'leave')
  })

  await t.test('confirms a plain room of their own in their encrypted chat, and is asked once', async () => {
    const room = await plainRoom('Notes')
    const code = await question('Notes')
    await dsh.reload()
    await direct.command(`${code} yes`, /^Confirmed/)
    await isOwnerIn(room)
    await room.status({ private: true })
    assert.equal((await direct.bodies()).filter((body) => body.includes('“Notes”')).length, 1)
  })

  await t.test('or on the card, or by naming it in the settings', async () => {
    const [room, named] = [await plainRoom('Garden'), await plainRoom('Named')]
    await bridge.change({ rooms: { [named.id]: {} } })
    await isOwnerIn(named)
    const tab = await Tab.onCard(t, dsh)
    await tab.shows(/password alone could have made/)
    await tab.screenshot('unconfirmed')
    await tab.button('Confirm room: Garden').click()
    await tab.hides(/password alone could have made/)
    await isOwnerIn(room)
  })

  const phone = await Element.signIn(person)
  await phone.learnDevice(bot.userId, bridge.deviceId)

  await t.test('is not heard from a new session, which gets no key, is told why, and can stop a turn', async () => {
    const word = await direct.pose({}, phone)
    const remedy = await direct.next(/session that you have not verified/)
    assert.equal(remedy.wire, undefined)
    await direct.request([calling('matrix_read_recent_messages', { last: 50 }), 'Read.'])
    const answer = await direct.next(/^Read/)
    assert.deepEqual(
      [word, secret].map((text) => model.requests.at(-1).text.includes(text)),
      [false, true],
    )
    await hasSynced(phone, answer)
    assert.equal(await canRead(phone, answer), false)

    const turn = model.hold()
    await direct.pose()
    await turn.reached()
    await direct.say('!stop', {}, phone)
    await direct.next(/^Stopped before/)
    turn.release()
  })

  await t.test('is heard from it as soon as it is verified', async () => {
    await person.learnDevice(person.userId, phone.deviceId)
    await person.crypto.crossSignDevice(phone.deviceId)
    await direct.request(counted('phone'), {}, phone)
    const answer = await direct.next(/^result: it ran/)
    await until(() => canRead(phone, answer))
    assert.deepEqual(await runs(), ['phone'])
  })

  await t.test('after a reset of their identity is sent to the card, and then goes on', async () => {
    const reset = await Element.signIn(person)
    await reset.crossSign()
    await reset.learnDevice(bot.userId, bridge.deviceId)
    const word = await direct.pose({}, reset)
    const asServerHasIt = () => User.prototype.timeline.call(reset, direct.id)
    await until(async () =>
      (await asServerHasIt()).some(({ content }) => /Accept identity on the Parley card/.test(content.body)),
    )
    await dsh.rpc('acceptIdentity', { userId: person.userId }, '/dsh-matrix')
    const again = await direct.pose({}, reset)
    const last = async () => (await asServerHasIt()).findLast(({ sender }) => sender === bot.userId)
    await until(() => model.requests.at(-1).prompt.includes(again))
    const answer = await until(async () => (await last()).type === 'm.room.encrypted' && last())
    assert.equal((await reset.decrypt(answer)).content.body, `re ${again}`)
    assert.ok(!model.requests.at(-1).text.includes(word))
  })
})
