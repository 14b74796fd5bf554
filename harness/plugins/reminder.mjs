// Opens a turn as DSH starts, as the scheduler of 0.2.1 does for a reminder that fell due while it was stopped.
import { randomUUID } from 'node:crypto'
import { existsSync, readFileSync, rmSync } from 'node:fs'
import { join } from 'node:path'

export const name = 'test-reminder'

export function apply(ctx) {
  const file = join(process.env.DSH_HOME, 'reminder.json')
  if (!existsSync(file)) return
  const { sessionId, text } = JSON.parse(readFileSync(file, 'utf8'))
  rmSync(file)
  const remind = async () => {
    await ctx.get('loader').await()
    const controller = ctx.get('sessionController')
    const agent = controller
      ? (await controller.resolveAgent(sessionId)).agent
      : await ctx.get('typert').lookups.get('agent').resolve(sessionId)
    const source = { kind: 'plugin', plugin: 'schedule' }
    agent.followup({ id: randomUUID(), role: 'user', content: [{ type: 'text', text }], source })
  }
  setImmediate(() => remind().catch(console.error))
}
