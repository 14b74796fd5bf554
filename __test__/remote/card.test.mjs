// Two machines that are set up on their cards alone.
import assert from 'node:assert/strict'
import { test } from 'node:test'
import { PASSWORD, RECOVERY_KEY } from '../../harness/bridge.mjs'
import { Tab } from '../../harness/browser.mjs'
import { cli } from '../../harness/cli.mjs'
import { homeserver, host } from '../../harness/fixture.mjs'
import { learn, recoveryKeyOf, remoteStatus } from '../../harness/machines.mjs'
import { User } from '../../harness/matrix.mjs'
import { Peer } from '../../harness/peers.mjs'
import { calling, reporting } from '../../harness/rooms.mjs'

test('two machines with no file edited', async (t) => {
  const [{ url }, desk, laptop] = await Promise.all([homeserver(), host(t, {}), host(t, {})])
  const account = await User.register(url, 'Agents')
  const [first, second, worker] = [
    await Peer.join(desk, 'first'),
    await Peer.join(desk, 'second'),
    await Peer.join(laptop, 'worker'),
  ]
  const signIn = (dsh, more) =>
    dsh.rpc(
      'save',
      {
        settings: { homeserverUrl: url, userId: account.userId },
        credentials: { [PASSWORD]: account.password, ...more },
      },
      '/dsh-matrix',
    )
  let to

  await t.test('a name for each is enough, and they find one room', async (t) => {
    const tab = await Tab.onCard(t, desk)
    await tab.expand('Crosstalk')
    await tab.field('This machine’s name').fill('Desk ')
    await tab.button('Save').click()
    await tab.shows(/Other machines need a Matrix account/)
    await signIn(desk)
    await tab.save()
    await remoteStatus(desk)
    await tab.shows(/serves no room/)
    assert.equal(await tab.text(/Needs attention/).count(), 0)

    await signIn(laptop, { [RECOVERY_KEY]: recoveryKeyOf(desk) })
    const save = (machine) => laptop.rpc('saveCrosstalk', { settings: { remote: { machine } } }, '/dsh-matrix')
    await save('desk')
    await tab.shows(/Another machine has this name/)
    await desk.reload('crosstalk')
    assert.deepEqual([await save('my laptop'), await save('laptop')], [{ invalid: 'remote.machine' }, {}])
    await laptop.restart()
    await tab.shows('This machine is “desk”. Other machines: laptop.')
    assert.equal((await account.request('GET', '/joined_rooms')).joined_rooms.length, 1)
    to = await learn(desk, worker, 'laptop')
  })

  await t.test('an ask gets the final text from another machine, cut to what one event holds', async () => {
    laptop.model.script('plain?', 'Plainly so.', `start ${'鳥'.repeat(20_000)}`)
    assert.deepEqual(await cli(desk, ['ask', to, 'plain?']), { code: 0, stdout: 'Plainly so.\n', stderr: '' })
    assert.match(
      await first.tell(to, 'long?', { waitSeconds: 60 }),
      /final text of its turn\]\n\nstart 鳥{7000,}\n\[cut/,
    )
  })

  await t.test('a circle of asks through both machines is refused at once', async () => {
    const ask = (peer, message) => calling('send_message', { to: peer, message, waitSeconds: 600 })
    const isAsked =
      (word) =>
      ({ messages }) =>
        messages.some(({ role, text }) => role === 'user' && text.endsWith(word))
    for (const [dsh, word, reply] of [
      [desk, 'hop-one', ask(to, 'hop-two')],
      [laptop, 'hop-two', ask(await learn(laptop, first, 'desk'), 'hop-three')],
    ])
      for (const step of [reply, reporting]) dsh.model.once(isAsked(word), step)
    assert.match(await first.tell(second, 'hop-one', { waitSeconds: 600 }), /refused: .*would stall you both/)
  })
})
