// A DSH home whose web profile the caller fills, as a user does with `dsh plugin`.
import { appendFileSync } from 'node:fs'
import { join } from 'node:path'
import { dshEnv } from './dsh-home.mjs'
import { RELEASE } from './hosts.mjs'
import { run, scratch } from './process.mjs'

export class Profile {
  constructor(home = scratch('home')) {
    this.home = home
    this.folder = join(home, 'profiles/web')
    this.installed = join(this.folder, 'node_modules/dsh-parley')
  }

  dsh(...args) {
    return run(RELEASE.cli, args, { cwd: this.home, env: dshEnv(this.home) })
  }

  plugin(...args) {
    return this.dsh('plugin', '--profile', 'web', ...args)
  }

  /** Adds settings to pnpm's file, which the first `plugin` call creates. */
  configure(yaml) {
    appendFileSync(join(this.folder, 'pnpm-workspace.yaml'), `${yaml}\n`)
  }
}
