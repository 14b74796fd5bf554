// Test fixtures. The tests of a file share one DSH, since a boot costs seconds and a row reload does not.
import { after } from 'node:test'
import { Bridge } from './bridge.mjs'
import { Dsh } from './dsh.mjs'
import { since } from './hosts.mjs'
import { startModel } from './model.mjs'
import { startProxy } from './proxy.mjs'
import { sharedSynapse } from './synapse.mjs'

const cleanups = []
after(async () => {
  for (const cleanup of cleanups.reverse()) await cleanup()
})

async function keep(starting, cleanup) {
  const resource = await starting
  cleanups.push(() => cleanup(resource))
  return resource
}

/** Rows for a DSH that no browser opens. 0.1.5 spends three quarters of a boot on joining its page's scripts. */
export const NO_PAGE =
  since('0.1.5') && !since('0.1.6') ? { modules: { disabled: true }, 'client-hmr': { disabled: true } } : {}
let pageRows = NO_PAGE

/** For a file that opens DSH in a browser. */
export const servePage = () => (pageRows = {})

async function newDsh({ rows, ...options } = {}) {
  const model = await keep(startModel({ habits: true }), (model) => model.close())
  return keep(Dsh.create({ model, rows: { ...pageRows, ...rows }, ...options }), (dsh) => dsh.stop('SIGKILL'))
}

let synapse
export const homeserver = () => (synapse ??= keep(sharedSynapse(), (server) => server.stop()))

let shared

/** A running DSH with a scripted model. With options (see `Dsh.create`) it is this test's alone. */
export async function host(t, options) {
  const dsh = await (options ? newDsh(options) : (shared ??= newDsh()))
  const outputStart = dsh.output.length
  t.after(async () => {
    if (!t.passed) t.diagnostic(`DSH printed:\n${dsh.output.slice(outputStart)}`)
    if (options || !t.passed) await dsh.stop('SIGKILL')
    // A failed test may leave the host in any state.
    if (!options && !t.passed) shared = undefined
  })
  dsh.model.reset()
  if (!dsh.child?.running) await dsh.start()
  return dsh
}

/** Everything for a bridge, behind a fault proxy, before any setting is saved. */
export async function prepared(t, { dsh: hostOptions, synapse: own, tls, ...options } = {}) {
  const [dsh, synapse] = await Promise.all([host(t, hostOptions), own ?? homeserver()])
  // Kept until the file ends: the row goes on calling this port until the next test reloads it.
  const proxy = await keep(startProxy(synapse.url, { tls }), (proxy) => proxy.close())
  const bridge = await Bridge.prepare({ dsh, synapse, proxy, ...options })
  if (options.encrypted) t.after(async () => (await import('./element.mjs')).Element.stopAll())
  return bridge
}

/** A bound bridge. */
export async function bound(t, { settings, ...options } = {}) {
  const bridge = await prepared(t, options)
  await bridge.connect(settings)
  return bridge
}
