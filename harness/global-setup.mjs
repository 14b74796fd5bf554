// Starts what all test files share. They find it through the environment.
import { templateHome } from './dsh-home.mjs'
import { scratch } from './process.mjs'
import { startSynapse } from './synapse.mjs'

let synapse

export async function globalSetup() {
  // Most of a boot is compiling DSH, which is the same each time.
  process.env.NODE_COMPILE_CACHE ??= scratch('compiled')
  const [server, home] = await Promise.all([startSynapse(), templateHome()])
  synapse = server
  process.env.PARLEY_SYNAPSE_URL = synapse.url
  process.env.PARLEY_TEMPLATE_HOME = home
}

export async function globalTeardown() {
  await synapse?.stop()
}
