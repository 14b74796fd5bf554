// Copies cargo's library into the package under the name that napi-rs gives this platform's binary.
import { spawnSync } from 'node:child_process'
import { copyFileSync, renameSync } from 'node:fs'
import { join } from 'node:path'
import { binaryName, thisPlatform } from './platforms.mjs'

const [folder, profile] = process.argv.slice(2)
const { platform } = process

const library = { darwin: 'libdsh_parley.dylib', win32: 'dsh_parley.dll' }[platform] ?? 'libdsh_parley.so'
const addon = binaryName(thisPlatform)

// Writing over a library that a running process has mapped would crash that process.
const draft = `${addon}.${process.pid}`
copyFileSync(join(folder, library), draft)
// Stripping only saves packing time, so a machine without `strip` is fine.
if (profile === 'debug') spawnSync('strip', [...(platform === 'darwin' ? ['-x'] : []), draft])
renameSync(draft, addon)
