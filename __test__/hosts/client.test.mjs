// The client bundle against a stand-in, for what the card's tests on real hosts cannot see.
import assert from 'node:assert/strict'
import { readFileSync } from 'node:fs'
import { test } from 'node:test'
import { runInNewContext } from 'node:vm'

const bundle = readFileSync(new URL('../../lib/client.js', import.meta.url), 'utf8')
const failure = (status) => new Error(`transport failure: HTTP ${status}`)

/** Loads and applies the bundle. The stand-in for JSX hands back the card's props. */
function load({ slot = 'settings.plugin.item', locale = {}, call, browserLanguage = 'en-GB' } = {}) {
  const [styles, listeners, entries, disposers] = [new Set(), new Set(), [], []]
  const modules = { react: { createContext() {} }, 'react/jsx-runtime': { jsx: (_, props) => props } }
  let id, plugin
  runInNewContext(bundle, {
    addEventListener: (_, listener) => listeners.add(listener),
    removeEventListener: (_, listener) => listeners.delete(listener),
    navigator: { language: browserLanguage },
    document: {
      head: { append: (style) => styles.add(style) },
      createElement: () => ({
        dataset: {},
        remove() {
          styles.delete(this)
        },
      }),
    },
    window: {
      __ModuleLoader__: {
        load(module) {
          id = module.id
          plugin = module.factory((name) => modules[name] ?? assert.fail(`${name} is not in every release`))
        },
      },
    },
  })
  plugin.apply({
    locale,
    connection: { rpc: { call } },
    effect: (start) => disposers.push(start()),
    slots: {
      inject: (name, fill) => name === slot && fill(),
      register: (entry, draw) => entries.push({ ...entry, ...draw() }),
    },
  })
  return {
    id,
    plugin,
    styles,
    listeners,
    entries,
    card: entries[0],
    unload: () => disposers.forEach((dispose) => dispose()),
  }
}

test('the bundle asks only for what every release has, and takes its styles and listeners away with it', () => {
  const { id, plugin, styles, listeners, unload } = load()
  assert.equal(id, 'dsh-parley')
  assert.deepEqual([...plugin.inject], ['slots', 'locale', 'connection'])
  assert.match([...styles][0].textContent, /\.parley-card/)
  assert.equal(listeners.size, 1)
  unload()
  assert.deepEqual([styles.size, listeners.size], [0, 0])
})

test('a host with neither slot still loads', () => {
  assert.deepEqual(load({ slot: 'unheard.of' }).entries, [])
})

for (const [route, expected] of [
  ['/api/dsh-matrix', ['/api/dsh-matrix/overview', '/api/dsh-matrix/check']],
  ['/dsh-matrix', ['/api/dsh-matrix/overview', '/dsh-matrix/overview', '/dsh-matrix/check']],
]) {
  test(`RPC finds ${route} and stays with it`, async () => {
    const paths = []
    const call = async (channel, endpoint) => {
      paths.push(`${channel}/${endpoint}`)
      if (!paths.at(-1).startsWith(route)) throw failure(404)
      return { ok: true, value: 'answer' }
    }
    const { api } = load({ call }).card
    assert.deepEqual([await api('overview'), await api('check')], ['answer', 'answer'])
    assert.deepEqual(paths, expected)
  })
}

test('a call that may have run is not repeated on the other route', async (t) => {
  const call = t.mock.fn(() => Promise.reject(failure(500)))
  await assert.rejects(load({ call }).card.api('save'), /500/)
  assert.equal(call.mock.callCount(), 1)
})

test('an error result rejects', async () => {
  const call = async () => ({ ok: false, error: { message: 'refused' } })
  await assert.rejects(load({ call }).card.api('save'), /refused/)
})

test('the language is DSH’s, else the browser’s, else English', () => {
  const language = (host) => load(host).card.languages.get()
  const active = (active) => ({ getSnapshot: () => ({ active }) })
  assert.equal(language({ locale: active('zh') }), 'zh')
  assert.equal(language({ locale: active('fr'), browserLanguage: 'zh-CN' }), 'en')
  assert.equal(language({ browserLanguage: 'zh-CN' }), 'zh')
  assert.doesNotThrow(load().card.languages.subscribe(() => {}))
})
