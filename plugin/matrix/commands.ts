// Runs DSH's commands for the addon, and tells it which messages and goals they leave behind.

import type { Cause, CommandResult, CommandRun, Conversations, HostCommand, SessionState } from '../../index.js'
import type { Agent, Context, Goal, GoalRef } from '../dsh.js'
import { sourceOf } from '../events.js'
import { resolveAgent, service } from '../host.js'

/** These report on work of their own, whenever they come. */
const REPORTS = new Set(['job', 'schedule', 'goal', 'subagent-settled'])

const refOf = ({ id, revision }: Goal): GoalRef => ({ id, revision })
const goalOf = (ctx: Context, agent: Agent): Goal | undefined => ctx.get('goals')?.get(agent)
const goesOn = (goal: Goal): boolean => goal.phase === 'active' && goal.activation === 'armed'
const hasHalted = (goal?: Goal): goal is Goal => Boolean(goal && goal.phase !== 'complete' && !goesOn(goal))

export async function listCommands(ctx: Context, sessionId: string): Promise<HostCommand[]> {
  const agent = await resolveAgent(ctx, sessionId)
  const skills = ctx.get('agentPresets')?.serviceFor(agent, 'skills') ?? ctx.get('skills')
  const all = (await skills?.list({ cwd: agent.session.header.cwd, scope: agent })) ?? []
  return [
    ...service(ctx, 'commands')
      .list(agent)
      .map(({ name, description }) => ({ name, description, isSkill: false })),
    ...all
      .filter(({ invocation }) => invocation.userInvocable)
      .map(({ name, description }) => ({ name, description, isSkill: true })),
  ]
}

export async function runCommand(
  ctx: Context,
  conversations: Conversations,
  { cause: { sessionId, name, rounds }, line, patienceMs }: CommandRun,
): Promise<CommandResult | null> {
  const agent = await resolveAgent(ctx, sessionId)
  const before = goalOf(ctx, agent)
  const stops = [
    ctx.on('agent/inbox/inserted', ({ agent: { id }, message }) => {
      // Only a browser's prompt has an `rpcId`, and only mail is relayed.
      const isOthers = message.source.rpcId ?? (message.source.form === 'relay' || REPORTS.has(sourceOf(message)))
      if (id === sessionId && !isOthers)
        conversations.observe({ sessionId, kind: 'linked', id: message.id, text: name })
    }),
    ctx.on('goal/changed', ({ agent: { id }, change: { operation, ref } }) => {
      if (id === sessionId && (operation === 'create' || operation === 'resume'))
        conversations.observe({ sessionId, kind: 'started', id: ref.id, text: 'goal', detail: name })
    }),
  ]
  try {
    const ran = await service(ctx, 'commands').execute(agent, line, [], AbortSignal.timeout(patienceMs))
    if (!ran) return null
    const goal = goalOf(ctx, agent)
    const hasMadeGoal = goal !== undefined && goal.id !== before?.id
    if (hasMadeGoal && goal.maxGoalRounds > rounds)
      service(ctx, 'goals').edit(agent, refOf(goal), { maxGoalRounds: rounds })
    await service(ctx, 'sessions').flush(agent.session)
    return { ok: ran.result.kind === 'success', text: ran.result.text, hasMadeGoal }
  } finally {
    for (const stop of stops) stop()
  }
}

export async function resumeGoal(
  ctx: Context,
  conversations: Conversations,
  { sessionId, name, rounds }: Cause,
): Promise<boolean> {
  const agent = await resolveAgent(ctx, sessionId)
  const goal = goalOf(ctx, agent)
  if (!hasHalted(goal)) return false
  const goals = service(ctx, 'goals')
  if (goal.roundsStarted >= goal.maxGoalRounds)
    goals.edit(agent, refOf(goal), { maxGoalRounds: goal.roundsStarted + rounds })
  goals.resume(agent, refOf(goals.get(agent) ?? goal))
  conversations.observe({ sessionId, kind: 'started', id: goal.id, text: 'goal', detail: name })
  return true
}

export async function stateOf(ctx: Context, sessionId: string): Promise<SessionState> {
  const agent = await resolveAgent(ctx, sessionId)
  const { plan, permissions, todos, contextPressure } = service(ctx, 'sessionProjections').snapshot(
    agent.session,
  ).values
  const goal = goalOf(ctx, agent)
  return {
    isPlanning: Boolean(plan?.active) !== Boolean(plan?.pending),
    preset: permissions?.currentValue,
    presets: [...(ctx.get('permissionPresets')?.names ?? [])],
    todos: todos ?? [],
    contextUsed: contextPressure?.projectedTokens ?? contextPressure?.pressureTokens,
    contextWindow: contextPressure?.contextWindow,
    goal: goal && {
      id: goal.id,
      isComplete: goal.phase === 'complete',
      goesOn: goesOn(goal),
      round: goal.roundsStarted,
      rounds: goal.maxGoalRounds,
      blocker: goal.blockedReason?.code === 'round-limit' ? undefined : goal.blockedReason?.message,
    },
    hasSchedules: ctx.get('schedule')?.catalog !== undefined,
  }
}
