// Where scripts/setup puts things. The defaults let `node --test <file>` work without scripts/env.
import { homedir } from 'node:os'
import { delimiter, dirname, join } from 'node:path'

const { env } = process
export const cache = env.PARLEY_CACHE ?? join(env.XDG_CACHE_HOME ?? join(homedir(), '.cache'), 'dsh-parley')

export const projectRoot = join(import.meta.dirname, '..')
export const synapsePython = env.SYNAPSE_PYTHON ?? join(cache, 'homeserver/bin/python')
export const toolPath = [dirname(process.execPath), join(cache, 'pnpm/node_modules/.bin'), env.PATH].join(delimiter)
