// Checks a release's name and versions, then builds, packs and smokes it. Nothing here publishes.
import { spawnSync } from 'node:child_process'
import { createHash } from 'node:crypto'
import { existsSync, mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { basename, join, resolve } from 'node:path'
import { parseArgs } from 'node:util'
import { builtPlatforms, manifestOf, packEmbedded, packSplit } from './pack.mjs'
import { binaryName, thisPlatform } from './platforms.mjs'

const USAGE = 'usage: pnpm release:prepare -- dsh-parley v<version> <dir> [--binaries <folder>]'
const root = join(import.meta.dirname, '../..')

function readArguments() {
  // pnpm passes the `--` on, and runs scripts in the package's root, not where the user is.
  const args = process.argv.slice(2).filter((arg) => arg !== '--')
  const fromUser = (path) => resolve(process.env.INIT_CWD ?? '.', path)
  const { positionals, values } = parseArgs({ args, options: { binaries: { type: 'string' } }, allowPositionals: true })
  if (positionals.length !== 3 || values.binaries === '') throw new Error(USAGE)
  const [name, tag, out] = positionals
  return { name, tag, out: fromUser(out), binaries: values.binaries && fromUser(values.binaries) }
}

function check({ name, tag, out, binaries }) {
  const manifest = manifestOf(root)
  if (name !== manifest.name) throw new Error(`this package is ${manifest.name}, not ${name}`)
  const versions = [
    ['package.json', manifest.version],
    ['Cargo.toml', readFileSync(join(root, 'Cargo.toml'), 'utf8').match(/^version = "(.*)"/m)?.[1]],
    ...readdirSync(join(root, 'npm')).map((each) => [
      `npm/${each}/package.json`,
      manifestOf(root, 'npm', each).version,
    ]),
  ]
  for (const [file, version] of versions) {
    if (tag !== `v${version}`) throw new Error(`the tag ${tag} does not match ${file}, which needs v${version}`)
  }
  if (existsSync(out) && readdirSync(out).length) throw new Error(`${out} is not empty`)
  if (binaries && !builtPlatforms(root, binaries).includes(thisPlatform)) {
    throw new Error(`${binaries} has no ${binaryName(thisPlatform)}, which the smoke test needs on this machine`)
  }
}

function checkTested() {
  const git = (...args) => spawnSync('git', args, { cwd: root, encoding: 'utf8' }).stdout?.trim()
  const tree = git('status', '--porcelain') === '' && git('rev-parse', '--verify', '--quiet', 'HEAD^{tree}')
  if (!tree || !existsSync(join(process.env.PARLEY_CACHE, 'tested', tree))) {
    throw new Error('these files have not passed scripts/test --all. Commit them, and run that first')
  }
}

function script(name, ...args) {
  const { status } = spawnSync(join(root, 'scripts', name), args, { stdio: ['ignore', 2, 2] })
  if (status !== 0) throw new Error(`scripts/${name} failed`)
}

function deliver(tarballs, out) {
  mkdirSync(out, { recursive: true })
  const sums = tarballs.map((tarball) => {
    const bytes = readFileSync(tarball)
    writeFileSync(join(out, basename(tarball)), bytes)
    return `${createHash('sha256').update(bytes).digest('hex')}  ${basename(tarball)}\n`
  })
  writeFileSync(join(out, 'SHA256SUMS'), sums.join(''))
  for (const name of readdirSync(out)) console.log(join(out, name))
}

// Tarballs wait here, so that one which fails the smoke test is never found among the artifacts.
const drafts = mkdtempSync(join(tmpdir(), 'parley-release-'))
try {
  const release = readArguments()
  check(release)
  checkTested()
  script('build', ...(release.binaries ? ['--no-addon'] : []))
  const tarballs = release.binaries ? packSplit(root, release.binaries, drafts) : [packEmbedded(root, drafts)]
  script('pack-smoke', ...tarballs)
  deliver(tarballs, release.out)
} catch (error) {
  console.error(`release:prepare: ${error.message}`)
  process.exitCode = 1
} finally {
  rmSync(drafts, { recursive: true, force: true })
}
