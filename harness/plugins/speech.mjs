// A dshSpeech service whose "audio" is its own input, so a test can read it back from the upload.
export const name = 'test-speech'

export function apply(ctx) {
  ctx.provide('dshSpeech', {
    async synthesize({ sessionId, text }) {
      if (text === 'fail') throw new Error('scripted speech failure')
      if (text === 'wrong type') return { mediaType: 'audio/wav', data: new Uint8Array(4) }
      if (text === 'no bytes') return { mediaType: 'audio/mpeg', data: 'text' }
      return { mediaType: 'audio/mpeg', data: new TextEncoder().encode(JSON.stringify({ sessionId, text })) }
    },
  })
}
