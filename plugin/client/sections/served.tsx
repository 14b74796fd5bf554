// The rooms that the agent serves, each with its own health.

import { useCard } from '../context.js'
import { Row } from '../parts/row.js'
import { StateBadge } from '../parts/state-badge.js'

export function Served() {
  const { t, overview } = useCard()
  const rooms = overview.rooms ?? []
  // The status above already describes the main room.
  if (rooms.every(({ main }) => main)) return null
  return (
    <div className="parley-block">
      <span className="parley-label">{t.served.title}</span>
      <ul className="parley-list">
        {rooms.map(({ roomId, name, main, private: isPrivate, encrypted, memberCount, state, detail, counters }) => (
          <Row
            key={roomId}
            name={name ?? roomId}
            facts={[
              main && t.served.main,
              isPrivate && t.served.private,
              encrypted && t.check.encrypted,
              t.check.members(memberCount),
              counters.waiting > 0 && t.served.waiting(counters.waiting),
              detail && t.details[detail],
            ]}
          >
            <StateBadge state={state} t={t} />
          </Row>
        ))}
      </ul>
    </div>
  )
}
