// A dshSpeech service whose "audio" is its own input, so a test can read it back from the upload.
export const name = 'test-speech'

/** 24 ms of MP3, at 48 kHz and 32 kbit/s. */
const SILENT_FRAME = Buffer.concat([Buffer.from('fffb14c0', 'hex')], 96)

export function apply(ctx) {
  ctx.provide('dshSpeech', {
    async synthesize({ sessionId, text }) {
      if (text === 'fail') throw new Error('scripted speech failure')
      if (text === 'wrong type') return { mediaType: 'audio/wav', data: new Uint8Array(4) }
      if (text === 'no bytes') return { mediaType: 'audio/mpeg', data: 'text' }
      if (text === 'silence') return { mediaType: 'audio/mpeg', data: Buffer.concat(Array(100).fill(SILENT_FRAME)) }
      return { mediaType: 'audio/mpeg', data: new TextEncoder().encode(JSON.stringify({ sessionId, text })) }
    },
  })
}
