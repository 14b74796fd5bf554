import assert from 'node:assert/strict'
import { test } from 'node:test'
import { isDeepStrictEqual } from 'node:util'
import { Tab } from '../../harness/browser.mjs'
import { cli } from '../../harness/cli.mjs'
import { bound, host } from '../../harness/fixture.mjs'
import { since } from '../../harness/hosts.mjs'
import { Peer } from '../../harness/peers.mjs'
import { until } from '../../harness/until.mjs'

const looks = (locator) =>
  locator.evaluate((element) => {
    const { backgroundColor, borderRadius, color } = globalThis.getComputedStyle(element)
    return { backgroundColor, borderRadius, color }
  })

test('the card follows DSH into Chinese and the dark theme', async (t) => {
  const { dsh } = await bound(t)
  const tab = await Tab.onCard(t, dsh, { language: 'zh', colorScheme: 'dark' })
  await tab.shows('房间已连接到会话“Title”。')
  await tab.screenshot('dark-chinese')
  await tab.expand('主房间')
  await tab.field('保持同一会话').scrollIntoViewIfNeeded()
  await tab.screenshot('dark-chinese-advanced')

  // From 0.1.7 the card is alone on its page, with no stock card to match.
  if (!since('0.1.7')) {
    const stock = tab.page.getByRole('listitem').filter({ hasText: '网页搜索' })
    await stock.getByRole('button').click()
    // Later releases round their own cards more than ours.
    const corners = since('0.1.2') ? { borderRadius: '12px' } : {}
    // Both fade from one colour to another as the pointer moves.
    let both
    const read = async () => (both = [await looks(tab.card), { ...(await looks(stock)), ...corners }])
    await until(
      async () => isDeepStrictEqual(...(await read())),
      () => `two cards that look alike: ${JSON.stringify(both)}`,
    )
  }
  const ours = await looks(tab.card)
  assert.ok(Number(ours.backgroundColor.match(/\d+/)[0]) < 80, ours.backgroundColor)

  await dsh.rpc('settings.update', { ns: 'locale', patch: { preference: 'en' } })
  await tab.shows('Connected')
})

test('peers come and go, and can be named, copied and restricted', async (t) => {
  const dsh = await host(t)
  const tab = await Tab.onCard(t, dsh)
  const peer = await Peer.join(dsh, 'garden')
  await tab.expand('Crosstalk')
  await tab.button(`Copy name: ${peer.name}`).click()
  await tab.shows('Copied')
  assert.equal(await tab.page.evaluate(() => navigator.clipboard.readText()), peer.name)

  await tab.button(`Rename: ${peer.name}`).click()
  await tab.field('New name').fill('!!!')
  await tab.button('Set name').click()
  await tab.shows(/A name needs a letter/)
  await tab.field('New name').fill(' Head Gardener ')
  await tab.button('Set name').click()
  await tab.shows('head-gardener')

  await tab.field('Allowlist').fill('boss')
  await tab.save()
  await tab.shows(/has an allowlist, and admits everyone/)
  await tab.screenshot('crosstalk')
  await until(async () => (await cli(dsh, ['doctor'])).stdout.includes('has an allowlist, and admits everyone'))
  await tab.field('Who may send mail').selectOption('allowlist')
  await tab.save()
  await tab.hides(/admits everyone/)
  await until(() => peer.heartbeat())
  assert.equal((await cli(dsh, ['send', 'head-gardener', 'hi'])).code, 4)
  await tab.field('Add a peer to the allowlist').selectOption('head-gardener')
  await tab.save()
  assert.equal(await tab.field('Allowlist').inputValue(), `boss\n${peer.name}`)
  await tab.field('Who may send mail').selectOption('open')
  await tab.field('Allowlist').fill('')
  await tab.save()

  await dsh.patch({ rows: { crosstalk: { disabled: true } } })
  await tab.shows('Crosstalk is off.')
  await dsh.patch({ rows: { crosstalk: { disabled: false } } })
})

test('a peer message is drawn as a relay, not as the user’s text', async (t) => {
  const dsh = await host(t)
  const [sender, receiver] = [await Peer.join(dsh, 'north'), await Peer.join(dsh, 'south')]
  await sender.tell(receiver, 'The tide is in.')
  await receiver.received('The tide is in.')
  await dsh.rpc('session.rename', { sessionId: receiver.sessionId, title: 'Harbour' })
  // The sidebar unfolds the workspace that was last written to.
  await receiver.ask()

  const { page } = await Tab.open(t, dsh)
  // Not by the mouse: resting over the sidebar, it opens a hover card that takes the next click.
  await page.getByRole('treeitem', { name: /Harbour/ }).dispatchEvent('click')
  const [row, body] = since('0.2.1')
    ? [page.getByRole('button', { name: /^Task message received/ }), page.locator('[data-turn-trigger]')]
    : [
        page.locator('[data-context-source]', { hasText: `crosstalk:${sender.name}` }),
        page.locator('[data-context-injection-body]'),
      ]
  // These releases fold what led to an answer, the message too.
  if (since('0.1.2') && !since('0.2.1')) await page.locator('[data-turn-process]').nth(1).dispatchEvent('click')
  await row.waitFor()
  assert.equal(await page.getByText('The tide is in.').count(), 0)
  await row.dispatchEvent('click')
  await body.getByText('The tide is in.').waitFor()
  const relay = await body.innerText()
  assert.ok(relay.includes(sender.name) && relay.includes('The tide is in.'), relay)
})
