import { cpSync, symlinkSync } from 'node:fs'
import { join, relative } from 'node:path'
import { scratch } from '../../harness/process.mjs'
import { projectRoot } from '../../harness/tools.mjs'

/** A copy of the built checkout, which a test may change or hand to pnpm. */
export function copyCheckout() {
  const copy = scratch('checkout')
  const filter = (path) => !/^(\.git|node_modules|target)$/.test(relative(projectRoot, path))
  cpSync(projectRoot, copy, { recursive: true, filter })
  symlinkSync(join(projectRoot, 'node_modules'), join(copy, 'node_modules'))
  return copy
}
