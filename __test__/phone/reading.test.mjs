// Threads, quotes and the rarer kinds of message, in the shapes that clients send.
import assert from 'node:assert/strict'
import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { test } from 'node:test'
import { editing, mentioning, replyingTo, unique } from '../../harness/matrix.mjs'
import { owned } from '../../harness/rooms.mjs'
import { team } from '../../harness/team.mjs'
import { until } from '../../harness/until.mjs'

const following = (root, last = root) => ({
  'm.relates_to': { rel_type: 'm.thread', event_id: root, is_falling_back: true, 'm.in_reply_to': { event_id: last } },
})

test('what the agent reads', async (t) => {
  const { bridge, room, direct, guest } = await team(t)
  const { model, person, proxy, dsh } = bridge
  async function unmentioned(extra, text = '') {
    const word = unique('ask')
    await room.say(`${text}${word}`, extra)
    const answer = await room.next(new RegExp(`^re ${word}$`))
    return { answer, prompt: model.requests.find(({ prompt }) => prompt.includes(word)).prompt }
  }

  await t.test('its name in any case and its typed ID open a turn', async () => {
    await unmentioned({}, 'wren, ')
    assert.match((await unmentioned({}, `${bridge.bot.userId} `)).prompt, /\]\nask-/)
  })

  await t.test(
    'a thread under its message, and the next words of whom it has answered in one, need no mention',
    async () => {
      const { answer, word } = await room.ask()
      assert.ok((await unmentioned(following(answer.event_id))).prompt.includes(`${answer.event_id}: "re ${word}"`))
      const root = await room.say('the root', {}, guest)
      const last = (await room.ask(following(root))).answer.event_id
      await dsh.reload()
      await room.say('an aside from Bo', following(root, last), guest)
      const { prompt } = await unmentioned(following(root, last))
      assert.match(prompt, /background, in a thread\]\nan aside from Bo.*in reply to .*"the root"/s)
    },
  )

  await t.test('a quote shows another bot’s notice, with its event ID', async () => {
    const notice = await guest.send(room.id, { msgtype: 'm.notice', body: 'Build 7 failed' })
    assert.ok((await room.ask(replyingTo(notice))).request.prompt.includes(`${notice}: "Build 7 failed"`))
  })

  await t.test('an emote, a location, a sticker and a poll are records', async () => {
    const text = (words) => ({ 'org.matrix.msc1767.text': words })
    const poll = {
      question: text('Lunch?'),
      answers: [
        { id: 'a', ...text('Soup') },
        { id: 'b', ...text('Rice') },
      ],
    }
    await person.send(room.id, { msgtype: 'm.emote', body: 'waves' })
    await person.send(room.id, { msgtype: 'm.location', body: 'The park', geo_uri: 'geo:51.5,-0.1' })
    await person.send(
      room.id,
      { body: 'A cat', info: { mimetype: 'image/png' }, ...(await person.upload('cat')) },
      'm.sticker',
    )
    await person.send(room.id, { 'org.matrix.msc3381.poll.start': poll }, 'org.matrix.msc3381.poll.start')
    const { prompt } = (await room.ask()).request
    assert.match(
      prompt,
      /\/me waves.*Location: The park \(geo:51\.5,-0\.1\).*Sticker: A cat.*Poll: Lunch\?\n1\. Soup\n2\. Rice/s,
    )
  })

  await t.test('a link keeps its address in a message, an edit, a quote and history', async () => {
    const linked = (path) => ({
      format: 'org.matrix.custom.html',
      formatted_body: `see <a href="https://example.org/${path}?a=1&amp;b=2">the docs</a>`,
    })
    const line = (path) => `Link (the docs): https://example.org/${path}?a=1&b=2`
    const eventId = await room.say('see the docs', linked('old'))
    assert.ok((await room.ask()).request.prompt.includes(`see the docs\n${line('old')}\n`))
    const edit = editing(eventId, 'see the docs')
    Object.assign(edit['m.new_content'], linked('new'))
    await room.say('* see the docs', edit)
    const { prompt } = (await room.ask(replyingTo(eventId))).request
    assert.ok(prompt.includes(`edit of ${eventId}]\nsee the docs\n${line('new')}\n`), prompt)
    assert.ok(prompt.includes(`${eventId}: "see the docs ${line('new')}"`), prompt)
    const { messages } = await (await room.conversation()).value('matrix_read_recent_messages', { eventId })
    assert.equal(messages[0].text, `see the docs\n${line('new')}`)
  })

  await t.test('each file of a gallery can be saved, and an unknown type is read by its body', async () => {
    const item = async (body) => ({ itemtype: 'm.image', body, ...(await person.upload(`bytes of ${body}`)) })
    const itemtypes = [await item('a.png'), await item('b.png')]
    const eventId = await person.send(room.id, { msgtype: 'dm.filament.gallery', body: 'Two views', itemtypes })
    await person.send(room.id, { msgtype: 'nic.custom.confetti', body: 'It is out' })
    const { prompt } = (await room.ask()).request
    assert.match(prompt, /Two views\nGallery item 1: a\.png .*\nGallery item 2: b\.png [^]*It is out/)
    const { path } = await (await room.conversation()).value('matrix_get_attachment', { eventId, item: 2 })
    assert.equal(readFileSync(join(bridge.workspace.path, path), 'utf8'), 'bytes of b.png')
  })

  const sendPhoto = async (to, body) => person.send(to.id, { msgtype: 'm.image', body, ...(await person.upload(body)) })

  await t.test('a photo waits while its sender types, and shares an answer with its question', async () => {
    const polls = () => proxy.requests.filter(({ url }) => url.includes('m.typing')).length
    await person.inRoom('PUT', direct.id, `/typing/${person.userId}`, { typing: true, timeout: 60_000 })
    assert.equal(polls(), 0)
    await sendPhoto(direct, 'first.png')
    // Without the typing, it would be given its turn after two.
    await until(() => polls() > 2)
    assert.match((await direct.ask()).request.prompt, /first\.png/)
  })

  await t.test('a photo that follows its question needs no mention, and joins the turn', async () => {
    const [turn, conversation] = [model.hold(), await room.conversation()]
    await room.pose()
    await turn.reached()
    await sendPhoto(room, 'late.png')
    await until(async () => JSON.stringify(await conversation.history()).includes('late.png'))
    model.once(({ prompt }) => prompt.includes('late.png'), 'A fine photo.')
    turn.release('I see no photo.')
    await room.next(/^A fine photo\.$/)
    await room.ask()
    assert.doesNotMatch((await room.bodies()).join(), /no photo/)
    assert.equal(model.requests.filter(({ prompt }) => prompt.includes('late.png')).length, 1)
  })

  await t.test('a long paste is cut and marked, and the history tool reads all of it', async () => {
    const paste = Array.from({ length: 2000 }, (_, at) => `line ${1000 + at}`).join('\n')
    const eventId = await room.say(paste)
    await room.say('that is the log')
    assert.match((await room.ask()).request.prompt, /line 1000\n.*\[cut: .*that is the log/s)
    let whole = ''
    for (let offset = 0; offset !== undefined;) {
      const { messages } = await (await room.conversation()).value('matrix_read_recent_messages', { eventId, offset })
      ;[whole, offset] = [whole + messages[0].text, messages[0].nextOffset]
    }
    assert.equal(whole, paste)
  })

  await t.test('a reply to the agent is a trigger although its target cannot be fetched', async () => {
    const { answer } = await room.ask()
    await dsh.reload()
    for (const failure of [{ status: 502 }, { status: 429, body: { retry_after_ms: 10 } }]) {
      proxy.hook = (exchange) => exchange.path.includes('/event/') && exchange.respond(failure)
      await unmentioned(replyingTo(answer.event_id))
    }
  })
})

test('encrypted: half an emoji is read, and what cannot be read is counted', async (t) => {
  const { room, person, bot, model } = await owned(t, { encrypted: true })
  await room.ask()
  const { RoomId } = await import('../../harness/element.mjs').then(({ cryptoTypes }) => cryptoTypes())
  const content = { msgtype: 'm.text', body: 'ask-half MARK', ...mentioning(bot) }
  const wire = JSON.parse(
    await person.crypto.olmMachine.encryptRoomEvent(
      new RoomId(room.id),
      'm.room.message',
      JSON.stringify(content).replace('MARK', '\\ud83e'),
    ),
  )
  const send = (content) => person.inRoom('PUT', room.id, `/send/m.room.encrypted/${unique('send')}`, content)
  await send(wire)
  await until(() => model.requests.some(({ prompt }) => prompt.includes('ask-half \ufffd')))
  await send({ ...wire, ciphertext: wire.ciphertext.replace(/.(?=.{9}$)/, (last) => (last === 'A' ? 'B' : 'A')) })
  await until(async () => (await room.status()).counters.undecryptable === 1)
})
