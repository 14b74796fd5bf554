// Finds the settings files that an edit has broken.

import { unwatchFile, watchFile } from 'node:fs'
import { relative } from 'node:path'
import type { Context } from '../dsh.js'
import { dshHome, settingsFiles } from '../host.js'

const POLL_MS = 500

function fails(check: () => void): boolean {
  try {
    check()
    return false
  } catch {
    // The parser's words can quote the file.
    return true
  }
}

/** Gives a function that names those files now, and calls `changed` when the watcher finds that list changed. */
export function watchUnparsable(ctx: Context, namespace: string, changed: () => void): () => string[] {
  const files = settingsFiles(ctx, namespace)
  let last: string[] = []
  const list = () => (last = [...files].filter(([, check]) => fails(check)).map(([path]) => relative(dshHome(), path)))
  const look = (): void => {
    if (last.join() !== list().join()) changed()
  }
  ctx.effect(() => {
    // Polling also follows a link, and a file that an editor replaces.
    for (const path of files.keys()) watchFile(path, { interval: POLL_MS, persistent: false }, look)
    return () => files.forEach((_, path) => unwatchFile(path, look))
  })
  return list
}
