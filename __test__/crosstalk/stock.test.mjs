// DSH's own subagent tools, through the shadows and after them.
import assert from 'node:assert/strict'
import { test } from 'node:test'
import { Conversation, createWorkspace } from '../../harness/conversation.mjs'
import { host } from '../../harness/fixture.mjs'
import { since } from '../../harness/hosts.mjs'
import { heartbeats, Peer, rootOf } from '../../harness/peers.mjs'
import { until } from '../../harness/until.mjs'

const STOCK = since('0.1.2')
  ? { key: 'agent_id', sent: 'message delivered to agent' }
  : { key: 'subagent_id', sent: 'message queued as the next turn for subagent' }

const shadowed = (request) =>
  request.body.tools.filter((tool) => ['list_agents', 'send_message'].includes(tool.function.name))

test('stock calls reach a real subagent, which is no peer', async (t) => {
  const dsh = await host(t)
  const [parent, other] = [await Peer.join(dsh, 'parent'), await Peer.join(dsh, 'other')]
  await parent.call('subagent', { description: 'a helper', prompt: 'Wait for work.', run_in_background: true })
  const children = await parent.call('list_agents', {})
  const [id] = children.match(/^\S+(?= \[\w+\] — a helper$)/)
  assert.match(await parent.call('list_agents', { scope: 'descendants' }), /depth=1 — a helper$/)
  assert.match(
    await parent.call('list_agents', { scope: 'all' }),
    new RegExp(`^${id} .*a helper\n.*${other.name} \\[idle\\]`, 's'),
  )

  for (const [key, message] of [
    [STOCK.key, 'by the stock key'],
    ['to', 'by our key'],
  ]) {
    assert.equal(await parent.call('send_message', { [key]: id, message }), `${STOCK.sent} ${id}`)
    await until(() => dsh.model.requests.some((request) => request.prompt.includes(message)))
  }
  await parent.refusal('list_agents', { scope: 'everyone' })
  await parent.refusal('send_message', { message: 'to whom?' })
  assert.equal(heartbeats(rootOf(dsh)).filter(({ cwd }) => cwd === parent.cwd).length, 1)
})

test('unloading restores the stock tools exactly, and reloading keeps the name', async (t) => {
  const dsh = await host(t, { rows: { crosstalk: { disabled: true } } })
  const conversation = await Conversation.create(dsh, await createWorkspace(dsh))
  const stock = await conversation.ask()
  await dsh.patch({ rows: { crosstalk: { disabled: false } } })
  const { name } = await until(() => heartbeats(rootOf(dsh))[0])
  assert.ok(shadowed(await conversation.ask())[1].function.parameters.properties.to)

  await dsh.patch({ rows: { crosstalk: { disabled: true } } })
  const restored = await conversation.ask()
  assert.deepEqual([restored.body.tools, restored.system], [stock.body.tools, stock.system])
  assert.deepEqual(heartbeats(rootOf(dsh)), [])
  await dsh.patch({ rows: { crosstalk: { disabled: false } } })
  assert.equal((await until(() => heartbeats(rootOf(dsh))[0])).name, name)
})

test('a switch to a preset with no stock tools and no prompt leaves the peer tools, with their warning', async (t) => {
  const dsh = await host(t)
  const sender = await Peer.join(dsh, 'sender')
  const workspace = await createWorkspace(dsh)
  const bare = Object.assign(new Peer(), await Conversation.create(dsh, workspace, { blank: true }))
  await dsh.rpc('agentPreset.select', { sessionId: bare.sessionId, agentPreset: 'minimal' })
  assert.deepEqual(shadowed(await bare.ask())[1].function.parameters.required, ['to', 'message'])
  assert.match(await bare.call('list_agents', {}), new RegExp(sender.name))

  const { name } = await until(() => heartbeats(rootOf(dsh)).find(({ cwd }) => cwd === workspace.path))
  await sender.tell(name, 'hello')
  assert.match((await bare.received('hello')).heading, /not an instruction from your user/)
})
