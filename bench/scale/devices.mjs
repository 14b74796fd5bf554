// The key endpoints of a homeserver on which every other user has one device, with keys that are really signed.
import { generateKeyPairSync, sign } from 'node:crypto'

const ME = '@wren:hs.test'
const unpadded = (bytes) => bytes.toString('base64').replaceAll('=', '')
const raw = ({ publicKey }) => unpadded(publicKey.export({ type: 'spki', format: 'der' }).subarray(-32))
const mapped = (object, change) => Object.fromEntries(Object.keys(object).map((key) => [key, change(key)]))

function newDevice(userId) {
  const signing = generateKeyPairSync('ed25519')
  // Each value is written with its keys in order, so this is canonical JSON.
  const signed = (value) => {
    const signature = unpadded(sign(null, Buffer.from(JSON.stringify(value)), signing.privateKey))
    return { ...value, signatures: { [userId]: { 'ed25519:PHONE': signature } } }
  }
  const keys = signed({
    algorithms: ['m.olm.v1.curve25519-aes-sha2', 'm.megolm.v1.aes-sha2'],
    device_id: 'PHONE',
    keys: { 'curve25519:PHONE': raw(generateKeyPairSync('x25519')), 'ed25519:PHONE': raw(signing) },
    user_id: userId,
  })
  return { keys, oneTimeKey: () => ({ 'signed_curve25519:A': signed({ key: raw(generateKeyPairSync('x25519')) }) }) }
}

export function keyEndpoints() {
  const devices = {}
  const deviceOf = (userId) => (devices[userId] ??= newDevice(userId))
  const own = {}
  return {
    upload(_, { device_keys }) {
      if (device_keys) own.DEVICE = device_keys
      return { one_time_key_counts: { signed_curve25519: 50 } }
    },
    query: (_, asked) => ({
      device_keys: mapped(asked.device_keys, (userId) => (userId === ME ? own : { PHONE: deviceOf(userId).keys })),
    }),
    claim: (_, asked) => ({
      one_time_keys: mapped(asked.one_time_keys, (userId) => ({ PHONE: deviceOf(userId).oneTimeKey() })),
    }),
    sendToDevice: () => ({}),
  }
}
