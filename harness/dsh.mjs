// Drives a real DSH from outside, as the browser and a terminal do.
import { randomUUID } from 'node:crypto'
import { renameSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { dshEnv, newHome } from './dsh-home.mjs'
import { RELEASE, since } from './hosts.mjs'
import { laterRpc } from './later-rpc.mjs'
import { Child, run, scratch } from './process.mjs'
import { until } from './until.mjs'

export class Dsh {
  #children = []
  #generation = 0

  /** `rows` maps a row ID to its `{config, disabled}`; `plugins` names files in ./plugins. */
  static async create({ model, home, env = {}, rows = {}, plugins = [], release = RELEASE } = {}) {
    const modelEnv = model ? { DEEPSEEK_BASE_URL: model.url, DEEPSEEK_API_KEY: 'scripted' } : {}
    const fields = { model, rows, plugins, release, home: home ?? (await newHome()), env: { ...modelEnv, ...env } }
    return Object.assign(new Dsh(), fields)
  }

  /** Another host on the same home, not started yet. */
  twin() {
    const twin = Object.assign(new Dsh(), this)
    twin.#generation = this.#generation
    return twin
  }

  /** The current process: `pid`, `running`, `ended`. */
  get child() {
    return this.#children.at(-1)
  }

  get output() {
    return this.#children.map((child) => child.output).join('')
  }

  async start() {
    this.#writePatch()
    const args = '--profile web --host 127.0.0.1 --port 0 --no-open'.split(' ')
    const child = new Child(this.release.cli, args, { cwd: scratch('cwd'), env: dshEnv(this.home, this.env) })
    this.#children.push(child)
    this.signInUrl = await child.until(() => child.output.match(/dsh web: (http:\S+)\s/)?.[1], 'DSH listened')
    this.url = new URL(this.signInUrl).origin
    await this.#signIn()
    await this.#patchApplied()
    return this
  }

  /** From 0.1.2 the printed address has a token, which buys a cookie. */
  async #signIn() {
    this.headers = {}
    if (!new URL(this.signInUrl).searchParams.has('token')) return
    const response = await fetch(this.signInUrl, { redirect: 'manual' })
    const cookies = response.headers.getSetCookie().map((cookie) => cookie.split(';')[0])
    this.headers = { cookie: cookies.join('; ') }
  }

  async stop(signal) {
    return this.child?.stop(signal)
  }

  async restart(signal) {
    await this.stop(signal)
    await this.start()
  }

  pause() {
    this.child.signal('SIGSTOP')
  }

  resume() {
    this.child.signal('SIGCONT')
  }

  /** One prompt in the headless profile. Returns what it printed. */
  headless(prompt, cwd = scratch('cwd')) {
    this.#writePatch()
    return run(this.release.cli, ['--profile', 'headless', prompt], { cwd, env: dshEnv(this.home, this.env) })
  }

  /** Changes rows or test plugins in the running host. */
  async patch({ rows = {}, plugins = this.plugins }) {
    for (const [id, row] of Object.entries(rows)) this.rows[id] = { ...this.rows[id], ...row }
    this.plugins = plugins
    this.#generation++
    this.#writePatch()
    // DSH's watcher drops a change that closely follows another, so the write is repeated until it is seen.
    const again = setInterval(() => this.#writePatch(), 200)
    await this.#patchApplied().finally(() => clearInterval(again))
  }

  setDisabled(ids, disabled) {
    return this.patch({ rows: Object.fromEntries(ids.map((id) => [id, { disabled }])) })
  }

  async reload(id = 'dsh-matrix') {
    await this.setDisabled([id], true)
    await this.setDisabled([id], false)
  }

  /** Into the home's patch file, because from 0.1.7 DSH saves settings in the profile's. */
  #writePatch() {
    const row = (name, config) => ({ id: `test-${name}`, name: import.meta.resolve(`./plugins/${name}.mjs`), config })
    const insert = [...this.plugins.map((name) => row(name)), row('probe', { generation: this.#generation })]
    const overrides = Object.entries(this.rows).map(([id, fields]) => ({ id, ...fields }))
    const missing = this.release.missingRows.map((id) => ({ id, disabled: true }))
    // Left alone, 0.2.1 waits for two quiet seconds before it reads a changed file.
    const watcher = since('0.2.1', this.release) ? [{ id: 'hmr', config: { root: [], awaitWriteFinish: false } }] : []
    const file = join(this.home, 'cordis.patch.yml')
    writeFileSync(`${file}.draft`, JSON.stringify([...missing, ...watcher, ...overrides, { insert }]))
    renameSync(`${file}.draft`, file)
  }

  #patchApplied() {
    const generation = () => this.rpc('generation', {}, '/test-probe').catch(() => undefined)
    return this.child.until(async () => (await generation()) === this.#generation, 'DSH applied its patch file')
  }

  async post(path, body) {
    const headers = { ...this.headers, 'content-type': 'application/json' }
    const response = await fetch(this.url + path, { method: 'POST', headers, body: JSON.stringify(body) })
    if (!response.ok) throw new Error(`POST ${path}: ${response.status} ${await response.text()}`)
    return response.json()
  }

  /** A call as the first release spells it, on any release. */
  rpc(method, payload = {}, channel = '/api') {
    if (!since('0.1.2', this.release)) return this.send(method, payload, channel)
    return laterRpc((...call) => this.send(...call), method, payload, channel)
  }

  /** A call as this release spells it. */
  async send(method, payload, channel = '/api') {
    const request = { type: 'client-request', rpcId: randomUUID(), method, payload }
    const { result } = await this.post(`${channel}/${method}`, request)
    if (!result.ok) throw new Error(`${method}: ${JSON.stringify(result.error)}`)
    return result.value
  }

  readiness() {
    return this.rpc('readiness', {}, '/dsh-matrix')
  }

  /** Waits for a status that has all the `expected` fields, and returns it. */
  status(expected) {
    let last
    const matches = async () => {
      last = await this.readiness().catch((error) => ({ error: error.message }))
      return Object.entries(expected).every(([key, value]) => last[key] === value) && last
    }
    return until(matches, () => `status ${JSON.stringify(expected)}; it is ${JSON.stringify(last)}`)
  }
}
