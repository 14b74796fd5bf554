// Checks a tarball in a real DSH. The home is new and has no Matrix settings, and the model is a local script.
import assert from 'node:assert/strict'
import { resolve } from 'node:path'
import { runInNewContext } from 'node:vm'
import { Dsh } from '../../harness/dsh.mjs'
import { startModel } from '../../harness/model.mjs'
import { Peer } from '../../harness/peers.mjs'
import { Profile } from '../../harness/profile.mjs'
import { manifestIn } from '../../harness/tarball.mjs'

const [tarball, ...platformTarballs] = process.argv.slice(2).map((path) => resolve(process.env.INIT_CWD ?? '.', path))
const profile = new Profile()
const model = await startModel()
const dsh = await Dsh.create({ model, home: profile.home })

async function get(path) {
  const response = await fetch(dsh.url + path, { headers: dsh.headers })
  assert.equal(response.status, 200, `GET ${path} gave ${response.status}`)
  return response.text()
}

const checks = {
  async 'the tarball installs'() {
    // Platform packages are not published yet, so pnpm is pointed at their tarballs.
    const overrides = {}
    for (const each of platformTarballs) overrides[(await manifestIn(each)).name] = `file:${each}`
    const { optionalDependencies = {} } = await manifestIn(tarball)
    const absent = Object.keys(optionalDependencies).filter((name) => !overrides[name])
    assert.ok(!absent.length, `pass the tarballs of ${absent.join(', ')} after the main one`)
    await profile.plugin('install')
    profile.configure(`overrides: ${JSON.stringify(overrides)}`)
    await profile.plugin('add', tarball)
  },

  async 'the host loads both rows'() {
    const config = await profile.dsh('--profile', 'web', '--dump-config')
    assert.match(config, /^- id: dsh-matrix\n +name: dsh-parley$/m)
    assert.match(config, /^- id: crosstalk\n +name: dsh-parley\/crosstalk$/m)
    await dsh.start()
  },

  async 'dsh-matrix reports its readiness'() {
    const settled = await dsh.status({ error: undefined })
    assert.notEqual(settled.state, 'failed', `readiness is ${JSON.stringify(settled)}`)
    await dsh.status({ state: 'missing-settings' })
  },

  async 'crosstalk delivers a message'() {
    const [sender, receiver] = [await Peer.join(dsh, 'sender'), await Peer.join(dsh, 'receiver')]
    await sender.tell(receiver, 'smoke')
    await receiver.received('smoke')
  },

  async 'the web page loads the client, with its CSS inlined'() {
    const [path] = (await get('/')).match(/plugins\/(\?\?)?dsh-parley\/client\.js[\w?&=-]*/) ?? []
    assert.ok(path, 'the page does not name the client')
    const source = await get(`/${path}`)
    const loaded = []
    const window = { __ModuleLoader__: { load: ({ id, factory }) => loaded.push([id, typeof factory]) } }
    runInNewContext(source, { window })
    assert.deepEqual(loaded, [['dsh-parley', 'function']])
    assert.ok(/\.[\w-]+ ?\{[^{}]*: ?var\(--/.test(source), "the client has no style rule in DSH's colours")
  },
}

for (const [name, check] of Object.entries(checks)) {
  try {
    await check()
    console.log(`ok: ${name}`)
  } catch (error) {
    console.error(`FAILED: ${name}\n${error.message}\n${dsh.output}`)
    process.exitCode = 1
    break
  }
}
await dsh.stop()
await model.close()
