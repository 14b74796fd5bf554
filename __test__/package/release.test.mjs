// What goes into an artifact, and what release:prepare refuses.
import assert from 'node:assert/strict'
import { copyFileSync, existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs'
import { basename, join } from 'node:path'
import { test } from 'node:test'
import { manifestOf, packEmbedded, packSplit } from '../../scripts/lib/pack.mjs'
import { binaryName, thisPlatform } from '../../scripts/lib/platforms.mjs'
import { run, scratch } from '../../harness/process.mjs'
import { filesIn, manifestIn } from '../../harness/tarball.mjs'
import { projectRoot } from '../../harness/tools.mjs'
import { copyCheckout } from './checkout.mjs'

const { version } = manifestOf(projectRoot)
const tag = `v${version}`
const ours = binaryName(thisPlatform)
const FOREIGN = 'win32-x64-msvc'

const checkout = copyCheckout()
for (const stray of ['old.node', 'lib/old.node', binaryName('linux-arm64-musl'), `npm/${thisPlatform}/old.node`]) {
  writeFileSync(join(checkout, stray), 'stray')
}

const binariesIn = async (tarball) => (await filesIn(tarball)).filter((path) => path.endsWith('.node'))

function folderOf(...names) {
  const folder = scratch('binaries')
  for (const name of names) writeFileSync(join(folder, name), 'not a binary')
  return folder
}

const prepare = (root, ...args) => run(process.execPath, [join(root, 'scripts/lib/release.mjs'), '--', ...args])

test('release:prepare refuses a wrong tag, name or folder, and untested files, before it builds', async () => {
  const out = join(scratch('release'), 'out')
  const cases = [
    [['dsh-parley', 'v99.0.0', out], /the tag v99.0.0 does not match package.json/],
    [['dsh-parley', version, out], /does not match package.json/],
    [['dsh-matrix', tag, out], /this package is dsh-parley, not dsh-matrix/],
    [['dsh-parley', tag], /usage: /],
    [['dsh-parley', tag, folderOf('earlier.tgz')], /is not empty/],
    [['dsh-parley', tag, out, '--binaries', folderOf(binaryName(FOREIGN))], /which the smoke test needs/],
    [['dsh-parley', tag, out, '--binaries', folderOf(ours, 'old.node')], /old.node belongs to no package/],
    [['dsh-parley', tag, out], /have not passed scripts\/test --all/],
  ]
  for (const [args, reason] of cases) await assert.rejects(prepare(checkout, ...args), reason)
  assert.ok(!existsSync(out))
})

test('release:prepare refuses a version that was not raised everywhere', async () => {
  const root = copyCheckout()
  for (const file of [`npm/${FOREIGN}/package.json`, 'Cargo.toml']) {
    writeFileSync(join(root, file), readFileSync(join(root, file), 'utf8').replace(`"${version}"`, '"0.0.0"'))
    await assert.rejects(prepare(root, 'dsh-parley', tag, scratch('out')), new RegExp(`does not match ${file}`))
  }
})

test('the embedded tarball has one binary, no script and no platform package', async () => {
  const tarball = packEmbedded(checkout, scratch('out'))
  assert.deepEqual(await binariesIn(tarball), [ours])
  const manifest = await manifestIn(tarball)
  for (const key of ['scripts', 'optionalDependencies', 'private']) assert.equal(manifest[key], undefined, key)
  const files = await filesIn(tarball)
  for (const path of ['./LICENSE', manifest.dsh.bundle.patch, ...Object.values(manifest.exports)]) {
    assert.ok(files.includes(path.slice(2)), `${path} is missing`)
  }
})

test('a folder of binaries gives a main package that names just those, and passes the smoke test', async () => {
  const [folder, out] = [folderOf(binaryName(FOREIGN)), scratch('out')]
  copyFileSync(join(checkout, ours), join(folder, ours))
  const [main, own, foreign] = packSplit(checkout, folder, out)
  assert.equal(readdirSync(out).length, 3)
  assert.equal(basename(own), `dsh-parley-${thisPlatform}-${version}.tgz`)
  assert.deepEqual(await binariesIn(main), [])
  assert.deepEqual(await filesIn(own), ['LICENSE', 'README.md', ours, 'package.json'])
  assert.deepEqual((await manifestIn(main)).optionalDependencies, {
    [`dsh-parley-${thisPlatform}`]: version,
    [`dsh-parley-${FOREIGN}`]: version,
  })
  await run(join(projectRoot, 'scripts/pack-smoke'), [main, own, foreign])
})

test('the smoke test fails a tarball whose binary does not load', async () => {
  const tarballs = packSplit(checkout, folderOf(ours), scratch('out'))
  await assert.rejects(run(join(projectRoot, 'scripts/pack-smoke'), tarballs), /FAILED: .*\n.*addon-unavailable/)
})
