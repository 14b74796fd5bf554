// What Synapse's own rate limits do to sending and to signing in.
import assert from 'node:assert/strict'
import { test } from 'node:test'
import { Tab } from '../../harness/browser.mjs'
import { bound, prepared } from '../../harness/fixture.mjs'
import { User } from '../../harness/matrix.mjs'
import { isSend } from '../../harness/proxy.mjs'
import { startStockSynapse } from '../../harness/synapse.mjs'
import { until } from '../../harness/until.mjs'

const isLogin = ({ path }) => path.endsWith('/login')

test('a Synapse with stock limits', async (t) => {
  const synapse = await startStockSynapse()
  t.after(() => synapse.stop())
  const bridge = await bound(t, { synapse })
  const { dsh, bot, proxy, model, conversation } = bridge

  await t.test('sends past the allowance wait, and arrive once and in order', async () => {
    let refusals = 0
    proxy.hook = async (exchange) => {
      if (!isSend(exchange)) return
      const reply = await exchange.forward()
      refusals += Number(reply.status === 429)
      exchange.respond(reply)
    }
    const bodies = Array.from({ length: 12 }, (_, count) => `message ${count}`)
    model.once(() => true, { calls: bodies.map((body) => ({ name: 'matrix_send_message', args: { body } })) })
    await conversation.ask()
    assert.deepEqual(
      (await bridge.sent()).map(({ content }) => content.body),
      bodies,
    )
    assert.ok(refusals > 0)
  })

  await t.test('a refused sign-in is named with its wait, in the status, in a check and on the card', async (t) => {
    const login = { type: 'm.login.password', user: bot.userId, password: bot.password }
    for (let count = 0; count < 5; count++) await new User(bot.url).request('POST', '/login', login)
    const status = await bridge.connect({ password: bot.password }, { state: 'connecting', detail: 'rate-limited' })
    const check = await dsh.rpc('check', {}, '/dsh-matrix')
    assert.equal(check.detail, 'rate-limited')
    for (const { waitSeconds } of [status, check]) assert.ok(waitSeconds > 200 && waitSeconds < 340, `${waitSeconds}`)
    const tab = await Tab.onCard(t, dsh)
    await tab.shows(/limiting how often/)
    await tab.shows(/a wait of \d+ s/)
  })
})

test('a mention after the save is heard although the first sign-in waits, and an earlier one is not', async (t) => {
  const bridge = await prepared(t)
  const { dsh, proxy, bot } = bridge
  await bridge.mention('before the save')
  const limited = { status: 429, body: { errcode: 'M_LIMIT_EXCEEDED', retry_after_ms: 200 } }
  proxy.hook = (exchange) => isLogin(exchange) && exchange.respond(limited)
  await bridge.connect({ password: bot.password }, { detail: 'rate-limited' })
  await bridge.mention('while it waits')
  await dsh.restart('SIGKILL')
  await bridge.mention('after a crash')
  proxy.hook = undefined
  await until(async () => (await dsh.readiness()).state === 'bound')
  assert.deepEqual(
    (await bridge.settle()).map(({ text }) => text),
    ['while it waits', 'after a crash'],
  )
})
