// Warns while anyone in the main room can instruct the agent. It goes by the settings in force, and not by the edits.
import { useCard } from '../context.js'
import { Notice } from '../parts/notice.js'

export function Audience() {
  const { t, overview } = useCard()
  if (!overview.openToAll) return null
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
