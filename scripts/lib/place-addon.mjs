// Copies cargo's library into the package under the name that napi-rs gives this platform's binary.
import { spawnSync } from 'node:child_process'
import { copyFileSync, renameSync } from 'node:fs'
import { join } from 'node:path'

const [folder, profile] = process.argv.slice(2)
const { platform, arch } = process

const library = { darwin: 'libdsh_parley.dylib', win32: 'dsh_parley.dll' }[platform] ?? 'libdsh_parley.so'
const libc = process.report.getReport().header.glibcVersionRuntime ? 'gnu' : 'musl'
const abi = { linux: `-${libc}`, win32: '-msvc' }[platform] ?? ''
const addon = `dsh-parley.${platform}-${arch}${abi}.node`

// Writing over a library that a running process has mapped would crash that process.
const draft = `${addon}.${process.pid}`
copyFileSync(join(folder, library), draft)
// Stripping only saves packing time, so a machine without `strip` is fine.
if (profile === 'debug') spawnSync('strip', [...(platform === 'darwin' ? ['-x'] : []), draft])
renameSync(draft, addon)
