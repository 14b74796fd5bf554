// Finds and loads this platform's binary: beside the package if it is embedded, else in the platform's package.

import { closeSync, existsSync, fstatSync, openSync, readSync } from 'node:fs'
import { createRequire } from 'node:module'
import { fileURLToPath } from 'node:url'
import type * as Exports from '../index.js'

export type Addon = typeof Exports

const require = createRequire(import.meta.url)

/** The suffix that napi-rs gives this platform's binary and package. */
export function platform(): string {
  const base = `${process.platform}-${process.arch}`
  if (process.platform === 'win32') return `${base}-msvc`
  if (process.platform !== 'linux') return base
  const hasMusl = existsSync(`/lib/ld-musl-${process.arch === 'x64' ? 'x86_64' : 'aarch64'}.so.1`)
  return `${base}-${hasMusl && !hasGlibc() ? 'musl' : 'gnu'}`
}

/** Slow, so it is asked only where musl is installed. */
function hasGlibc(): boolean {
  return 'glibcVersionRuntime' in (process.report.getReport() as { header: object }).header
}

/** Loading an ELF file that is cut short kills the process with SIGBUS instead of throwing. */
function checkWhole(path: string): void {
  const file = openSync(path, 'r')
  try {
    const header = Buffer.alloc(64)
    if (readSync(file, header) < header.length) throw new Error(`${path} is cut short`)
    if (header.toString('latin1', 0, 4) !== '\x7fELF') return
    const sectionsEnd = Number(header.readBigUInt64LE(0x28)) + header.readUInt16LE(0x3a) * header.readUInt16LE(0x3c)
    if (fstatSync(file).size < sectionsEnd) throw new Error(`${path} is cut short`)
  } finally {
    closeSync(file)
  }
}

function locate(): string {
  const embedded = fileURLToPath(new URL(`../dsh-parley.${platform()}.node`, import.meta.url))
  if (existsSync(embedded)) return embedded
  try {
    return require.resolve(`dsh-parley-${platform()}`)
  } catch {
    throw new Error(`the binary is missing: there is no ${embedded} and no package dsh-parley-${platform()}`)
  }
}

export function loadAddon(): Addon {
  try {
    const path = locate()
    checkWhole(path)
    const addon = require(path) as Addon
    addon.awaitCallsWith((call, settle) => async (id, argument) => {
      try {
        settle(id, true, await call(argument))
      } catch (error) {
        settle(id, false, error)
      }
    })
    return addon
  } catch (cause) {
    throw new Error(`cannot load the addon for ${platform()}: ${(cause as Error).message}`, { cause })
  }
}

/** Gives an abort signal to a call of the addon. */
export async function cancellable<Result>(
  addon: Addon,
  signal: AbortSignal,
  call: (cancellation: Exports.Cancellation) => Promise<Result>,
): Promise<Result> {
  const cancellation = new addon.Cancellation()
  const cancel = (): void => cancellation.cancel()
  if (signal.aborted) cancel()
  signal.addEventListener('abort', cancel)
  try {
    return await call(cancellation)
  } finally {
    signal.removeEventListener('abort', cancel)
  }
}
