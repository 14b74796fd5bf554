// Installing and removing, outside the checkout. The git install is in git-install.slow.mjs.
import assert from 'node:assert/strict'
import { existsSync, realpathSync } from 'node:fs'
import { test } from 'node:test'
import { packEmbedded } from '../../scripts/lib/pack.mjs'
import { scratch } from '../../harness/process.mjs'
import { Profile } from '../../harness/profile.mjs'
import { projectRoot } from '../../harness/tools.mjs'
import { copyCheckout } from './checkout.mjs'
import { passMessages } from './messages.mjs'

test('the tarball works with scripts off, and its conversation goes on after it is removed', async (t) => {
  const profile = new Profile()
  const tarball = process.env.PARLEY_TARBALL ?? packEmbedded(projectRoot, scratch('packed'))
  await profile.plugin('add', '--ignore-scripts', tarball)
  const { dsh, conversation } = await passMessages(t, profile)

  await dsh.stop()
  await profile.plugin('remove', 'dsh-parley')
  assert.ok(!existsSync(profile.installed))
  await dsh.start()
  const { text, tools } = await conversation.ask()
  assert.match(text, /from the room.*from a peer/s)
  assert.ok(!tools.includes('matrix_send_message'))
})

test('a linked checkout works', async (t) => {
  const [profile, checkout] = [new Profile(), copyCheckout()]
  await profile.plugin('add', checkout)
  assert.equal(realpathSync(profile.installed), checkout)
  await passMessages(t, profile)
})
