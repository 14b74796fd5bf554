#!/usr/bin/env node
// The `dsh-parley` command.

import { loadAddon } from './addon.js'
import { dshHome } from './host.js'
import { log, logError } from './log.js'

const args = process.argv.slice(2)
try {
  const { code, stdout, stderr } = await loadAddon().runCli(args, dshHome(), log)
  // A reader that has seen enough, such as `head`, is no failure.
  process.stdout.on('error', () => {}).write(stdout)
  process.stderr.write(stderr)
  process.exitCode = code
} catch (error) {
  if (args.includes('--json')) console.log(JSON.stringify({ error: (error as Error).message }))
  else logError(error)
  process.exitCode = 1
}
