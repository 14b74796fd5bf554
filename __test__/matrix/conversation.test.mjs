// Which conversation is bound, what it is given, and what is left when the row stops.
import assert from 'node:assert/strict'
import { test } from 'node:test'
import { Conversation, createWorkspace } from '../../harness/conversation.mjs'
import { bound, prepared } from '../../harness/fixture.mjs'
import { isSync } from '../../harness/proxy.mjs'
import { until } from '../../harness/until.mjs'

const TOOLS = ['matrix_list_members', 'matrix_read_recent_messages', 'matrix_send_file', 'matrix_send_message']

async function equipment(conversation) {
  const { tools, system } = await conversation.ask()
  return {
    tools: tools.filter((name) => name.startsWith('matrix_')).sort(),
    policies: system.match(/^Matrix room policy/gm)?.length ?? 0,
  }
}

test('a new install asks for settings, then for the token, and is bound after a restart', async (t) => {
  const bridge = await prepared(t, { dsh: {} })
  await bridge.dsh.status({ state: 'missing-settings' })
  await bridge.connect({ token: null }, { state: 'missing-credential' })
  await bridge.save()
  const { workspaceId, sessionId, roomId, counters } = await bridge.restart()
  assert.deepEqual(
    { workspaceId, sessionId, roomId },
    { workspaceId: bridge.workspace.workspaceId, sessionId: bridge.conversation.sessionId, roomId: bridge.roomId },
  )
  assert.deepEqual(counters, {
    waiting: 0,
    setAside: 0,
    undecrypted: 0,
    undecryptable: 0,
    sendsPending: 0,
    sendsUnknown: 0,
  })
  await bridge.delivered(await bridge.mention('are you there?'))
})

test('the headless profile runs with the plugin installed', async (t) => {
  const { dsh, model } = await prepared(t)
  model.handler = () => 'headless answer'
  assert.match(await dsh.headless('Say something.'), /headless answer/)
})

test('the last conversation that a human prompted is bound, unless archived or blank, and stays bound', async (t) => {
  const bridge = await prepared(t)
  const { dsh, workspace, conversation } = bridge
  const younger = await Conversation.create(dsh, workspace)
  await conversation.ask()
  await (await Conversation.create(dsh, workspace)).archive()
  await Conversation.create(dsh, workspace, { blank: true })
  await Conversation.create(dsh, await createWorkspace(dsh))

  assert.equal((await bridge.connect()).sessionId, conversation.sessionId)
  assert.deepEqual(await equipment(conversation), { tools: TOOLS, policies: 1 })
  assert.deepEqual(await equipment(younger), { tools: [], policies: 0 })
  await bridge.delivered(await bridge.mention('still the first one?'))
})

test('with no eligible conversation the bridge is connected, unbound, and creates none', async (t) => {
  const bridge = await prepared(t, { conversation: { blank: true } })
  const count = async () => (await bridge.dsh.rpc('session.list')).items.length
  const before = await count()
  assert.equal((await bridge.connect({}, { state: 'unbound' })).sessionId, undefined)

  const polling = () => bridge.proxy.requests.findLast((request) => isSync(request) && request.open)
  const poll = await until(polling)
  await bridge.mention('anyone?')
  await until(() => polling() && polling() !== poll, 'the next sync')
  assert.equal((await bridge.dsh.readiness()).state, 'unbound')
  assert.equal(await count(), before)
  assert.deepEqual(await bridge.sent(), [])
})

test('saved settings apply at once, on the same connection', async (t) => {
  const bridge = await bound(t)
  await bridge.say('before')
  assert.equal((await bridge.settle())[0].trigger, false)
  const firstSyncs = () => bridge.proxy.requests.filter((request) => isSync(request) && !request.query.has('since'))
  const before = firstSyncs().length
  await bridge.change({ respondToAll: true, reactions: true })
  assert.ok((await bridge.record(await bridge.say('after'))).trigger)
  assert.ok((await equipment(bridge.conversation)).tools.includes('matrix_react'))
  assert.equal(firstSyncs().length, before)
})

test('stopping the row ends its sync and takes its tools away, and the conversation lives on', async (t) => {
  const bridge = await bound(t)
  const { dsh, proxy, conversation } = bridge
  const syncs = () => proxy.requests.filter((request) => isSync(request) && request.open).length
  await until(() => syncs() === 1)

  await dsh.patch({ rows: { 'dsh-matrix': { disabled: true } } })
  await until(() => syncs() === 0, 'the long poll to be abandoned', 5_000)
  const requests = proxy.requests.length
  assert.deepEqual(await equipment(conversation), { tools: [], policies: 0 })
  assert.equal(proxy.requests.length, requests)

  for (let reloads = 0; reloads < 3; reloads++) await dsh.reload()
  await dsh.status({ state: 'bound' })
  assert.deepEqual(await equipment(conversation), { tools: TOOLS, policies: 1 })
  await bridge.mention('once')
  assert.equal((await bridge.settle()).length, 1)
  await until(() => syncs() === 1)
})

test('a reload does not wait for the running turn, nor end it', async (t) => {
  const bridge = await bound(t)
  const turn = bridge.model.hold()
  await bridge.mention('take your time')
  await turn.reached()
  await bridge.dsh.reload()
  await bridge.dsh.status({ state: 'bound' })
  turn.release()
  assert.equal(await bridge.conversation.turnEnd('take your time'), 'completed')
  assert.equal((await bridge.settle()).length, 1)
})
