// The `dsh-matrix` row.

import { type Addon, loadAddon, platform } from './addon.js'
import type { Context } from './dsh.js'
import {
  type Endpoints,
  loadSchemas,
  registerSettings,
  restartOnImport,
  serveRpc,
  UnsupportedHost,
  volatileConfig,
  whenAvailable,
} from './host.js'
import { logError } from './log.js'
import { startBridge } from './matrix/bridge.js'
import { endpoints } from './matrix/rpc.js'

const name = 'dsh-matrix'
const schemas = await loadSchemas()

export default {
  name,
  // An unmet top-level dependency would abort the boot of a profile with no web host.
  inject: [],
  // Read at each load of the row, so that an addon that was missing at the boot can still declare its settings.
  get Config(): unknown {
    return volatileConfig(schemas, () => loadAddon().matrixDefaults())
  },
  apply,
}

function apply(ctx: Context, config?: object): void {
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
    restartOnImport(ctx, name, saved)
    return endpoints(ctx, name, addon, startBridge(ctx, addon, saved()), saved)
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
