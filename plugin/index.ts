// The `dsh-matrix` row.

import { loadAddon } from './addon.js'
import type { Context } from './dsh.js'
import { type Endpoints, registerSettings, serveRpc, UnsupportedHost } from './host.js'
import { guarded, logError } from './log.js'
import { startBridge } from './matrix/bridge.js'

export const name = 'dsh-matrix'

// An unmet top-level dependency would abort the boot of a profile with no web host.
export const inject: string[] = []

export function apply(ctx: Context, config?: object): void {
  ctx.inject(
    ['connection', 'settings', 'credentials', 'workspaceRegistry', 'agents', 'sessions'],
    guarded((web) => {
      const endpoints = start(web, config)
      web.effect(() => serveRpc(web, name, endpoints))
    }),
  )
}

function start(ctx: Context, config?: object): Endpoints {
  try {
    const addon = loadAddon()
    const saved = registerSettings(ctx, name, addon.matrixDefaults(), config)
    const bridge = startBridge(ctx, addon, saved())
    return { readiness: () => bridge.readiness() }
  } catch (error) {
    logError(error)
    const detail = error instanceof UnsupportedHost ? 'host-unsupported' : 'addon-unavailable'
    return { readiness: () => ({ state: 'failed', detail }) }
  }
}
