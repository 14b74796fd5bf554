// The packed addon, loaded into this process.
import { join } from 'node:path'
import { templateHome } from '../../harness/dsh-home.mjs'

export const installed = join(await templateHome(), 'profiles/web/node_modules/dsh-parley')
export const addon = (await import(join(installed, 'lib/addon.js'))).loadAddon()
