// The installed `dsh-parley` command.
import { execFile } from 'node:child_process'
import { join } from 'node:path'
import { dshEnv } from './dsh-home.mjs'

export const binFolder = (dsh) => join(dsh.home, 'profiles/web/node_modules/.bin')

export function cli(dsh, args, input = '') {
  const bin = join(binFolder(dsh), 'dsh-parley')
  return new Promise((resolve) => {
    const done = (error, stdout, stderr) => resolve({ code: error?.code ?? 0, stdout, stderr })
    execFile(bin, args, { cwd: dsh.home, env: dshEnv(dsh.home) }, done)
      .stdin.on('error', () => {})
      .end(input)
  })
}
