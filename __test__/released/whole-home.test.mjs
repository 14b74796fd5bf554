// What commit c421d07 stored goes on working, on real DSH and Synapse.
import assert from 'node:assert/strict'
import { test } from 'node:test'
import { decodeRecoveryKey } from 'matrix-js-sdk/lib/crypto-api/index.js'
import { Element } from '../../harness/element.mjs'
import { host } from '../../harness/fixture.mjs'
import { inThread, User } from '../../harness/matrix.mjs'
import { startProxy } from '../../harness/proxy.mjs'
import { calling, echo, reporting, Room, threadOf } from '../../harness/rooms.mjs'
import { facts, thawHome, thawSynapse } from './whole-home.mjs'

/** A new session of the owner's, cross-signed under the identity that the plugin has seen. */
async function signInOwner(t, url) {
  const { userId, password, recoveryKey, roomKeys } = facts.owner
  const owner = await Element.signIn(Object.assign(new User(url), { userId, password }))
  t.after(() => Element.stopAll())
  owner.storageKey = decodeRecoveryKey(recoveryKey)
  await owner.crypto.userHasCrossSigningKeys()
  await owner.crypto.bootstrapCrossSigning({})
  await owner.crypto.importRoomKeys(roomKeys)
  await owner.learnDevice(facts.userId, facts.device.id)
  return owner
}

test('a home with an owner, rooms, threads and unfinished work', async (t) => {
  const synapse = await thawSynapse(t)
  const proxy = await startProxy(synapse.url)
  t.after(() => proxy.close())
  const person = await signInOwner(t, synapse.url)
  // The homeserver waits until the model has its script.
  const scripted = Promise.withResolvers()
  proxy.hook = () => scripted.promise
  const dsh = await host(t, { home: await thawHome(proxy.url), plugins: ['counted'] })
  dsh.model.handler = echo
  scripted.resolve()
  const bridge = { dsh, model: dsh.model, person, bot: { userId: facts.userId } }
  const [encrypted, plain] = [new Room(bridge, facts.encrypted.roomId), new Room(bridge, facts.plain.roomId)]

  await t.test('the device is the same, with its sign-in and its keys', async () => {
    await encrypted.status({ state: 'bound' })
    assert.partialDeepStrictEqual((await dsh.readiness()).device, {
      id: facts.device.id,
      fingerprint: facts.device.fingerprint,
    })
    assert.ok(!proxy.requests.some(({ path }) => path.endsWith('/login')))
  })

  await t.test('the owed reply goes to its thread, and the message that waited is answered, each once', async () => {
    assert.equal(threadOf(await plain.next(/^re ask-owed$/)), facts.plain.thread)
    await plain.next(/^re ask-waiting$/)
    assert.deepEqual(await plain.rest(), ['re ask-plain'])
    assert.deepEqual(dsh.model.requests.at(-1).text.match(/^ask-(plain|owed|waiting)$/gm), [
      'ask-plain',
      'ask-owed',
      'ask-waiting',
    ])
  })

  await t.test('the unsent answer and the kept post are sent once, and the owner can read them', async () => {
    await encrypted.next(/^re ask-unsent$/)
    await encrypted.next(/^The build failed\.$/)
    assert.equal(String(await person.attachment((await encrypted.next(/^build\.log$/)).content)), 'error 7')
    assert.deepEqual(await encrypted.rest(), ['re ask-encrypted', 're ask-thread'])
  })

  await t.test('the encrypted room and its thread each keep their conversation', async () => {
    const answered = async (extra) => (await encrypted.ask(extra)).request.messages.map(({ text }) => text)
    const [inRoom, inItsThread] = [await answered(), await answered(inThread(facts.encrypted.thread))]
    assert.ok(inRoom.includes('re ask-encrypted') && !inRoom.includes('re ask-thread'))
    assert.ok(inItsThread.includes('re ask-thread') && !inItsThread.includes('re ask-unsent'))
  })

  await t.test('a stored room key still opens the history', async () => {
    await encrypted.request([calling('matrix_read_recent_messages', { last: 50 }), reporting])
    assert.match((await encrypted.next(/^result: /)).content.body, /"ask-encrypted"/)
  })

  await t.test('the owner, who has written from a verified session, is an owner in the plain room', async () => {
    await plain.request([calling('counted', { mark: 'plain' }), reporting])
    await plain.next(/^result: it ran$/)
  })
})
