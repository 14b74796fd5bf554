// Lays crosstalk's tools over DSH's stock ones, and calls the stock ones when the addon says so.

import type { CrosstalkNode, StockTool, ToolSpec } from '../index.js'
import { type Addon, cancellable } from './addon.js'
import type { Agent, Context, Tool } from './dsh.js'
import { markAsShadow, stockTool } from './host.js'

const described = (stock: Tool | undefined): StockTool | undefined =>
  stock && { description: stock.description, parameters: stock.parameters }

export function shadow(ctx: Context, addon: Addon, node: CrosstalkNode, agent: Agent, name: string): Tool {
  // Looked up at each use, because a blank conversation can change its preset.
  const stock = (): Tool | undefined => stockTool(ctx, agent, name)
  let built: { from: Tool | undefined; spec: ToolSpec } | undefined
  const spec = (): ToolSpec => {
    const from = stock()
    if (!built || built.from !== from) built = { from, spec: addon.shadowSpec(name, described(from)) }
    return built.spec
  }

  const tool: Tool = {
    name,
    get description() {
      return spec().description
    },
    get parameters() {
      return spec().parameters
    },
    output: {
      schema: spec().output,
      render(args, value) {
        const original = stock()
        const { stockArguments, stockValue, text } = addon.renderShadowResult(
          { name, arguments: args, stock: described(original) },
          value,
        )
        const blocks = stockValue === undefined ? [] : (original?.output.render(stockArguments, stockValue) ?? [])
        return text === undefined ? blocks : [...blocks, { type: 'text', text }]
      },
    },
    async execute(args, execution) {
      const original = stock()
      const call = { name, arguments: args, stock: described(original) }
      const { value, stockArguments, stockFailure } = await cancellable(addon, execution.signal, (cancellation) =>
        node.callTool(execution.agent.id, execution.rootCallId ?? execution.callId, call, cancellation),
      )
      if (!original || stockArguments === undefined) return value
      const stockValue = await original.execute(stockArguments, execution).catch((cause: Error) => {
        throw stockFailure ? new Error(`${stockFailure} ${cause.message}`, { cause }) : cause
      })
      return value === undefined ? stockValue : addon.mergeListings(stockValue, value)
    },
  }
  return markAsShadow(tool, stock())
}
