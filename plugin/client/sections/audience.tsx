// Warns, outside the folded section, while anyone in the room can instruct the agent.

import { useCard } from '../context.js'
import { Notice } from '../parts/notice.js'

export function Audience() {
  const { t, draft, overview } = useCard()
  if (String(draft.input('allowedSenders')).trim() || String(draft.input('owners')).trim()) return null
  const { preset, approvalPolicy } = overview.conversation ?? {}
  return (
    <Notice tone="warning">
      <p>{t.audience.everyone}</p>
      {overview.conversation && (
        <p>{t.audience.powers(preset ?? t.audience.unknown, approvalPolicy ?? t.audience.unknown)}</p>
      )}
    </Notice>
  )
}
