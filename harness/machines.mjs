// DSH homes that share nothing but a homeserver.
import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { Bridge, PASSWORD, RECOVERY_KEY } from './bridge.mjs'
import { rootOf } from './peers.mjs'
import { until } from './until.mjs'

/** Points a running host's remote crosstalk at a room, with the account alone and no bridge room. */
export async function joinMachine(dsh, { url, account, recoveryKey, remote, config }) {
  await dsh.status({ error: undefined })
  await dsh.rpc('settings.replace', { ns: 'dsh-matrix', section: { homeserverUrl: url, userId: account.userId } })
  await dsh.rpc('credentials.set', { ref: PASSWORD, value: account.password })
  if (recoveryKey) await dsh.rpc('credentials.set', { ref: RECOVERY_KEY, value: recoveryKey })
  await dsh.patch({ rows: { 'dsh-matrix': { disabled: true } } })
  await dsh.patch({ rows: { 'dsh-matrix': { disabled: false }, crosstalk: { config: { ...config, remote } } } })
}

/** Waits until the remote status has this `detail`; with none, until it works. */
export function remoteStatus(dsh, detail) {
  let last
  const matches = async () =>
    (last = await dsh.readiness().catch(() => ({}))).remote && last.remote.detail === detail && last
  return until(matches, () => `remote detail ${detail}; the status is ${JSON.stringify(last)}`)
}

export const recoveryKeyOf = (dsh) => Bridge.prototype.recoveryKey.call({ dsh })

/** Waits until `dsh` has heard of `peer` on `machine`, and returns its address. */
export async function learn(dsh, peer, machine) {
  const heard = () => JSON.parse(readFileSync(join(rootOf(dsh), 'remote/machines.json'))).machines[machine]?.peers ?? []
  await until(() => heard().some(({ name }) => name === peer.name), `${peer.name}@${machine} to be announced`)
  return `${peer.name}@${machine}`
}
