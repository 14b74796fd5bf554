// The `dsh-matrix` row.

import { type Addon, loadAddon, platform } from './addon.js'
import type { Context } from './dsh.js'
import {
  type Endpoints,
  loadSchemas,
  registerSettings,
  serveRpc,
  UnsupportedHost,
  volatileConfig,
  whenAvailable,
} from './host.js'
import { logError } from './log.js'
import { startBridge } from './matrix/bridge.js'
import { endpoints } from './matrix/rpc.js'
import { Saves } from './matrix/saves.js'

export const name = 'dsh-matrix'

// An unmet top-level dependency would abort the boot of a profile with no web host.
export const inject: string[] = []

const schemas = await loadSchemas()
const config = (): unknown => volatileConfig(schemas, () => loadAddon().matrixDefaults())

export const Config = config()

// DSH takes this over the named exports. It reads `Config` at each load of the row, so an addon that was missing at the
// boot can still declare its settings.
export default {
  name,
  inject,
  get Config(): unknown {
    return config()
  },
  apply,
}

export function apply(ctx: Context, config?: object): void {
  ctx.inject(['connection'], (web) => {
    whenAvailable(web, ['settings', 'credentials', 'workspaceRegistry', 'agents', 'sessions'], (ready) => {
      const served = start(ready, config)
      ready.effect(() => serveRpc(ready, name, served))
    })
  })
}

function start(ctx: Context, config?: object): Endpoints {
  try {
    const addon = loadOrStayVisible(ctx)
    const saved = registerSettings(ctx, name, addon.matrixDefaults(), config)
    const bridge = startBridge(ctx, addon, saved())
    return endpoints(ctx, addon, bridge, new Saves(ctx, name, bridge, saved))
  } catch (error) {
    logError(error)
    const readiness = {
      state: 'failed',
      detail: error instanceof UnsupportedHost ? 'host-unsupported' : 'addon-unavailable',
    }
    return { readiness: () => readiness, overview: () => ({ readiness, platform: platform() }) }
  }
}

function loadOrStayVisible(ctx: Context): Addon {
  try {
    return loadAddon()
  } catch (error) {
    // DSH draws a card only for a namespace that is registered.
    registerSettings(ctx, name, {})
    throw error
  }
}
