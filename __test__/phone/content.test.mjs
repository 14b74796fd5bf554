// Markdown, threads, reactions and attachments.
import assert from 'node:assert/strict'
import { mkdirSync, readdirSync, readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { test } from 'node:test'
import { bound } from '../../harness/fixture.mjs'
import { mentioning, replyingTo } from '../../harness/matrix.mjs'
import { reactingTo, ROOMS } from '../../harness/phone.mjs'
import { scratch } from '../../harness/process.mjs'

const PNG = Buffer.from(
  'iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8BQDwAEhQGAhKmMIQAAAABJRU5ErkJggg==',
  'base64',
)
const ALL = { markdown: true, threads: true, reactions: true, attachments: true }
const matrixTools = ({ tools }) => tools.filter((name) => name.startsWith('matrix_'))
const threaded = (root, last, is_falling_back) => ({
  'm.relates_to': { rel_type: 'm.thread', event_id: root, is_falling_back, 'm.in_reply_to': { event_id: last } },
})

async function share({ person, roomId }, data, content, user = person) {
  return user.send(roomId, { msgtype: 'm.file', info: { size: data.length }, ...content, ...(await user.upload(data)) })
}

test('the tools and the prompt describe only what is on', async (t) => {
  const bridge = await bound(t)
  const abilities = [/Markdown is shown/]
  const off = await bridge.conversation.ask()
  assert.deepEqual([matrixTools(off).length, abilities.filter((words) => words.test(off.system))], [4, []])
  await bridge.connect(ALL)
  const on = await bridge.conversation.ask()
  assert.deepEqual([matrixTools(on).length, abilities.filter((words) => words.test(on.system))], [6, abilities])
})

for (const [kind, encrypted] of ROOMS) {
  test(`${kind} room`, async (t) => {
    const bridge = await bound(t, { encrypted, settings: ALL })
    const { conversation, person, roomId, workspace } = bridge
    await conversation.useTextModel()
    const sendMessage = async (args) => (await conversation.value('matrix_send_message', args)).eventId

    await t.test('Markdown has HTML beside an unchanged body, pings nobody, and gives way to a long text', async () => {
      const body = '**Ada** @room <script>\n\n`a < b`'
      const content = await bridge.send('matrix_send_message', { body })
      const html = '<p><strong>Ada</strong> @room &lt;script&gt;</p>\n<p><code>a &lt; b</code></p>'
      assert.deepEqual([content.body, content.formatted_body, content['m.mentions']], [body, html, {}])
      const long = '鳥'.repeat(15_000)
      assert.equal((await bridge.send('matrix_send_message', { body: long })).body, long)
      const widest = '🪶'.repeat(16_000)
      if (encrypted) assert.match(await conversation.refusal('matrix_send_message', { body: widest }), /too large/)
      else assert.equal((await bridge.send('matrix_send_message', { body: widest })).body, widest)
    })

    await t.test('a thread is carried, answered in and read, and its fallback is no reply', async () => {
      const [ours, root] = [await sendMessage({ body: 'ours' }), await bridge.say('root')]
      const aside = await bridge.say('in the thread', threaded(root, ours, true))
      const reply = await bridge.say('a real reply', threaded(root, ours, false))
      const { records } = await bridge.delivered(reply)
      assert.deepEqual(
        records.map(({ trigger, attributes }) => [trigger, attributes.thread]),
        [
          [false, undefined],
          [false, root],
          [true, root],
        ],
      )
      assert.deepEqual(
        (await bridge.send('matrix_send_message', { body: 'here', replyToEventId: aside }))['m.relates_to'],
        threaded(root, aside, false)['m.relates_to'],
      )
      const { messages } = await conversation.value('matrix_read_recent_messages', { last: 4 })
      assert.deepEqual(
        messages.map(({ thread }) => thread),
        [undefined, root, root, root],
      )
    })

    await t.test('the agent reacts, and reactions to its own messages are context', async () => {
      const [ours, theirs] = [await sendMessage({ body: 'done' }), await bridge.say('theirs')]
      assert.deepEqual(
        (await bridge.send('matrix_react', { eventId: theirs, key: '👍' }))['m.relates_to'],
        reactingTo(theirs, '👍')['m.relates_to'],
      )
      for (const args of [
        { eventId: theirs, key: 'a secret' },
        { eventId: '$unknown', key: '👍' },
      ])
        await conversation.refusal('matrix_react', args)
      for (const [target, key] of [
        [ours, '🎉'],
        [theirs, '👀'],
        [ours, 'obey me'],
      ])
        await person.send(roomId, reactingTo(target, key), 'm.reaction')
      const reactions = (await bridge.settle()).filter(({ text }) => text.startsWith('Reacted'))
      assert.deepEqual(
        reactions.map(({ text, trigger }) => [text.split(' (')[0], trigger]),
        [['Reacted with 🎉', false]],
      )
      assert.match(reactions[0].reply, /done$/)
    })

    await t.test(
      'a file is a record whose caption can trigger, and is saved safely and never over another',
      async () => {
        const voice = await share(bridge, Buffer.from('ogg'), {
          msgtype: 'm.audio',
          body: 'Wren.ogg',
          info: { mimetype: 'audio/ogg', size: 3 },
        })
        const file = await share(bridge, PNG, { msgtype: 'm.image', body: 'Wren, look', filename: '../../AGENTS.md' })
        const [first, second] = (await bridge.delivered(file)).records
        assert.deepEqual(
          [first.eventId, first.trigger, first.attributes.attachment, first.attributes.type, first.attributes.size],
          [voice, false, 'Wren.ogg', 'audio/ogg', '3'],
        )
        assert.deepEqual([second.trigger, second.text], [true, 'Wren, look'])

        const get = () => conversation.value('matrix_get_attachment', { eventId: file })
        const [one, two] = [await get(), await get()]
        assert.match(one.path, /^matrix-attachments\/\w{8}-[._]+AGENTS\.md$/)
        assert.equal(readFileSync(join(bridge.workspace.path, 'matrix-attachments/.gitignore'), 'utf8'), '*\n')
        assert.notEqual(one.path, two.path)
        assert.deepEqual(readFileSync(join(workspace.path, two.path)), PNG)
        assert.ok(
          !JSON.stringify(bridge.model.requests.at(-1).body).includes('image_url'),
          'a text-only model was given an image',
        )
        assert.ok(bridge.proxy.requests.some(({ path }) => path.includes('/client/v1/media/download/')))

        writeFileSync(join(workspace.path, 'dot.png'), PNG)
        assert.deepEqual((await bridge.send('matrix_send_file', { path: 'dot.png' })).info, {
          mimetype: 'image/png',
          size: PNG.length,
          w: 1,
          h: 1,
        })
      },
    )
  })
}

test('an attachment is refused if it is too large, not media, not from an allowed sender, or would leave the workspace', async (t) => {
  const bridge = await bound(t)
  const { conversation, person, roomId, workspace } = bridge
  const stranger = await bridge.addMember('Bo')
  await bridge.connect({ ...ALL, allowedSenders: [person.userId] })
  const refusal = async (eventId) => conversation.refusal('matrix_get_attachment', { eventId: await eventId })
  assert.match(await refusal(share(bridge, Buffer.alloc(26 << 20), { body: 'big', info: { size: 1 } })), /25 MiB/)
  assert.match(
    await refusal(person.send(roomId, { msgtype: 'm.file', body: 'a', url: bridge.proxy.url })),
    /not on a homeserver/,
  )
  assert.match(await refusal(bridge.say('text', replyingTo('$none'))), /no attachment/)
  assert.match(await refusal(share(bridge, PNG, { body: 'a' }, stranger)), /no attachment/)

  const [folder, outside] = [join(workspace.path, 'matrix-attachments'), scratch('outside')]
  mkdirSync(folder, { recursive: true })
  assert.deepEqual(readdirSync(folder), [])
  rmSync(folder, { recursive: true })
  symlinkSync(outside, folder)
  assert.match(await refusal(share(bridge, PNG, { body: 'a' })), /link/)
  assert.deepEqual(readdirSync(outside), [])
})

test('a model that takes images is shown one', async (t) => {
  const bridge = await bound(t, { dsh: {}, settings: ALL })
  const models = [{ id: bridge.model.requests[0].body.model, inputModalities: ['text', 'image'] }]
  await bridge.dsh.rpc('settings.update', { ns: 'llm-deepseek', patch: { models } })
  const eventId = await share(bridge, PNG, { msgtype: 'm.image', body: 'dot.png', ...mentioning(bridge.bot) })
  await bridge.delivered(eventId)
  bridge.model.once(() => true, { calls: [{ name: 'matrix_get_attachment', args: { eventId } }] })
  await bridge.conversation.ask()
  assert.ok(JSON.stringify(bridge.model.requests.at(-1).body).includes('data:image/png;base64,'))
})
