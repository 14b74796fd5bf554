// Voice notes, with a transcription service whose "audio" is the words themselves.
import assert from 'node:assert/strict'
import { createServer } from 'node:http'
import { buffer } from 'node:stream/consumers'
import { test } from 'node:test'
import { listen } from '../../harness/loopback.mjs'
import { ROOMS } from '../../harness/phone.mjs'
import { calling } from '../../harness/rooms.mjs'
import { team } from '../../harness/team.mjs'
import { until } from '../../harness/until.mjs'

async function startService(t) {
  const service = { requests: [], path: '/v1/audio/transcriptions' }
  const { port, close } = await listen(
    createServer(async (request, response) => {
      const form = await new Response(await buffer(request), { headers: request.headers }).formData()
      const text = await form.get('file').text()
      service.requests.push([request.url, request.headers.authorization, form.get('model'), form.get('file').name])
      await service.gate
      const asked = Number(text.match(/^status (\d+)/)?.[1] ?? 200)
      const status = request.url === service.path ? asked : 404
      response.writeHead(status).end(JSON.stringify({ text, error: 'the provider’s own words' }))
    }),
  )
  t.after(close)
  return Object.assign(service, { url: `http://127.0.0.1:${port}/v1` })
}

for (const [kind, encrypted] of ROOMS) {
  test(`${kind}: voice notes`, async (t) => {
    const [{ bridge, direct, room, guest }, service] = await Promise.all([team(t, { encrypted }), startService(t)])
    const settings = { transcription: { url: service.url, model: 'whisper' }, rooms: { [room.id]: { guests: 'none' } } }
    await bridge.change(settings, { DSH_MATRIX_TRANSCRIPTION_KEY: 'the-key' })
    async function speak(words, { by = bridge.person, to = direct, duration = 2000 } = {}) {
      const voice = { 'org.matrix.msc3245.voice': {}, info: { mimetype: 'audio/ogg', duration } }
      return by.send(to.id, {
        msgtype: 'm.audio',
        body: 'Voice message',
        ...voice,
        ...(await by.upload(Buffer.from(words))),
      })
    }

    await t.test('one becomes marked text, triggers, and keeps its place before a later message', async () => {
      const slow = Promise.withResolvers()
      service.gate = slow.promise
      await speak('spoken first')
      await until(() => service.requests.length)
      const word = await direct.pose()
      slow.resolve()
      await direct.next(new RegExp(word))
      assert.match(bridge.model.requests.at(-1).text, new RegExp(`, transcribed.*\\]\\nspoken first.*${word}`, 's'))
      assert.deepEqual(service.requests.splice(0), [
        ['/v1/audio/transcriptions', 'Bearer the-key', 'whisper', 'voice.ogg'],
      ])
    })

    await t.test('it is never a command or an approval', async () => {
      await direct.request([calling('guarded'), 'Over.'])
      const post = await direct.prompt()
      await speak(`${post.code ?? ''} yes`)
      await speak('!stop')
      await post.answer('no')
      await direct.next(/^Rejected by Ada/)
      await direct.next(/^Over/)
    })

    await t.test('a failure tells the room, and the audio of someone who is not heard goes nowhere', async () => {
      await speak('status 500')
      assert.doesNotMatch(
        (await direct.next(/not transcribed: the transcription service failed/)).content.body,
        /provider/,
      )
      service.requests.length = 0
      await speak('endless', { duration: 601_000 })
      await direct.next(/longer than 10 minutes/)
      await speak('unheard', { by: guest, to: room })
      await room.ask()
      assert.deepEqual(service.requests, [])
    })

    if (encrypted) return

    await t.test('the service’s status is named as the cause', async () => {
      for (const [status, cause] of [
        [401, 'rejected its key'],
        [413, 'takes no note of that size'],
        [404, 'has no such address or model'],
        [422, 'refused the request'],
      ]) {
        await speak(`status ${status}`)
        assert.equal(
          (await direct.next(/not transcribed/)).content.body,
          `That voice note was not transcribed: the transcription service ${cause} (HTTP ${status}). Please write it.`,
        )
      }
    })

    await t.test('the address is whole, or the base of an API', async () => {
      for (const [index, [given, path]] of [
        ['/inference', '/inference'],
        ['/own/path?language=en', '/own/path?language=en'],
        ['/inference', '/inference/audio/transcriptions'],
        ['/v1/audio/transcriptions', '/v1/audio/transcriptions'],
      ].entries()) {
        service.path = path
        await bridge.change({ transcription: { url: new URL(given, service.url).href, model: 'whisper' } })
        await speak(`ask-spoken${index}`)
        assert.equal((await direct.next(/^re ask-spoken|not transcribed/)).content.body, `re ask-spoken${index}`)
      }
    })
  })
}
