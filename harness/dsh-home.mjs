// Throw-away DSH homes with the packed plugin installed.
import { constants, cpSync } from 'node:fs'
import { join } from 'node:path'
import { RELEASE } from './hosts.mjs'
import { run, scratch } from './process.mjs'
import { projectRoot, toolPath } from './tools.mjs'

/** The environment for a DSH process, without the developer's own keys, proxies and skills. */
export function dshEnv(home, extra = {}) {
  const personal = /^(DSH_|DEEPSEEK_|NODE_TEST_|NODE_EXTRA_CA_CERTS$|(https?|all|no)_proxy$)/i
  return {
    ...Object.fromEntries(Object.entries(process.env).filter(([name]) => !personal.test(name))),
    PATH: toolPath,
    DSH_HOME: home,
    DSH_AGENTS_HOME: join(home, 'agents'),
    DSH_TELEMETRY_DISABLED: '1',
    ...extra,
  }
}

/** A new home that `release` has added the plugin to. */
export async function install(release = RELEASE) {
  const tarball = process.env.PARLEY_TARBALL ?? (await run(join(projectRoot, 'scripts/pack'), ['--debug'])).trim()
  const home = scratch('template')
  for (const profile of ['web', 'headless']) {
    await run(release.cli, ['plugin', '--profile', profile, 'add', tarball], { cwd: home, env: dshEnv(home) })
  }
  return home
}

let template
export const templateHome = () => (template ??= process.env.PARLEY_TEMPLATE_HOME ?? install())

export async function newHome() {
  const home = scratch('home')
  cpSync(await templateHome(), home, { recursive: true, verbatimSymlinks: true, mode: constants.COPYFILE_FICLONE })
  return home
}
