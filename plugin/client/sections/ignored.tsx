// Whose messages have opened no turn lately, and why.
import { useCard } from '../context.js'
import { Fold } from '../parts/fold.js'
import { Row } from '../parts/row.js'

export function Ignored() {
  const { t, overview } = useCard()
  const { ignored = [], rooms } = overview.readiness
  if (!ignored.length) return null
  return (
    <Fold name="ignored" title={t.folds.ignored}>
      <ul className="parley-list">
        {ignored.map(({ userId, roomId, reason }) => (
          <Row
            key={`${userId} ${roomId} ${reason}`}
            name={userId}
            facts={[rooms?.find((room) => room.roomId === roomId)?.name ?? roomId, t.ignored[reason]]}
          />
        ))}
      </ul>
    </Fold>
  )
}
