// Makes tarballs of a built checkout. Each is packed from a folder that holds only what belongs in it.
import { execFileSync } from 'node:child_process'
import { cpSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { basename, join, resolve } from 'node:path'
import { binaryName, thisPlatform } from './platforms.mjs'

// Without `scripts`, no package manager has anything to run or to ask the user about.
const CHECKOUT_ONLY = ['private', 'scripts', 'devDependencies', 'prettier', 'napi']

export const manifestOf = (...folder) => JSON.parse(readFileSync(join(...folder, 'package.json'), 'utf8'))

function pack(manifest, paths, out) {
  const stage = mkdtempSync(join(tmpdir(), 'parley-stage-'))
  try {
    for (const path of paths) {
      const filter = (source) => source === path || !source.endsWith('.node')
      cpSync(path, join(stage, basename(path)), { recursive: true, dereference: true, filter })
    }
    const files = paths.map((path) => basename(path))
    writeFileSync(join(stage, 'package.json'), `${JSON.stringify({ ...manifest, files }, null, 2)}\n`)
    const tarball = resolve(out, `${manifest.name}-${manifest.version}.tgz`)
    execFileSync('pnpm', ['pack', '--out', tarball], { cwd: stage, encoding: 'utf8' })
    return tarball
  } finally {
    rmSync(stage, { recursive: true, force: true })
  }
}

function packMain(root, out, { binaries = [], ...fields }) {
  const manifest = { ...manifestOf(root), ...fields }
  for (const key of CHECKOUT_ONLY) delete manifest[key]
  const names = [...manifest.files.filter((name) => name !== '*.node'), 'README.md', 'LICENSE', ...binaries]
  const paths = names.map((name) => join(root, name))
  return pack(manifest, paths, out)
}

/** One tarball, with this machine's binary in it. */
export const packEmbedded = (root, out) => packMain(root, out, { binaries: [binaryName(thisPlatform)] })

/** The platforms that `folder` has a binary for. */
export function builtPlatforms(root, folder) {
  const known = new Map(readdirSync(join(root, 'npm')).map((platform) => [binaryName(platform), platform]))
  const names = readdirSync(folder).filter((name) => name.endsWith('.node'))
  const unknown = names.find((name) => !known.has(name))
  if (unknown) throw new Error(`${join(folder, unknown)} belongs to no package in npm/`)
  return names.sort().map((name) => known.get(name))
}

/** The main tarball with no binary, then one tarball for each binary in `folder`. */
export function packSplit(root, folder, out) {
  const optionalDependencies = {}
  const tarballs = builtPlatforms(root, folder).map((platform) => {
    const manifest = manifestOf(root, 'npm', platform)
    optionalDependencies[manifest.name] = manifest.version
    const paths = [join(folder, binaryName(platform)), join(root, 'npm', platform, 'README.md'), join(root, 'LICENSE')]
    return pack(manifest, paths, out)
  })
  return [packMain(root, out, { optionalDependencies }), ...tarballs]
}

if (import.meta.main) console.log(packEmbedded(process.cwd(), process.argv[2]))
