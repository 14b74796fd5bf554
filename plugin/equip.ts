// Gives Agents tools and prompt sections. DSH ties these to the Agent, so the row must take them back itself.

import type { Agent, Context, Dispose } from './dsh.js'
import { guarded } from './log.js'

/** Yields one disposer for each thing that it registers. */
export type Equipment = (agent: Agent) => Iterable<Dispose>

/** Equips each Agent that `wanted` picks as it comes to life, and gives a function that equips one anew. */
export function equipAgents(
  ctx: Context,
  wanted: (agent: Agent) => boolean,
  equipment: Equipment,
): (agent: Agent) => void {
  const equipped = new Map<Agent, Dispose[]>()
  let unloaded = false
  const strip = (agent: Agent): void => {
    for (const dispose of equipped.get(agent) ?? []) guarded(dispose)()
    equipped.delete(agent)
  }
  const equip = (agent: Agent): void => {
    strip(agent)
    if (unloaded || !wanted(agent)) return
    const disposers: Dispose[] = []
    equipped.set(agent, disposers)
    try {
      for (const dispose of equipment(agent)) disposers.push(dispose)
    } catch (error) {
      strip(agent)
      throw error
    }
  }
  ctx.on(
    'agent/created',
    guarded(({ agent }) => equip(agent)),
  )
  ctx.on('agent/disposed', ({ agent }) => strip(agent))
  ctx.effect(() => () => {
    unloaded = true
    for (const agent of equipped.keys()) strip(agent)
  })
  return equip
}
