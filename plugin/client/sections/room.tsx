// One room that the agent serves.
import { useState } from 'react'
import type { RoomStatus } from '../../../index.js'
import { useCard } from '../context.js'
import { ActionButton } from '../parts/action.js'
import { Button } from '../parts/button.js'
import { useFold } from '../parts/fold.js'
import { Row } from '../parts/row.js'
import { StateBadge } from '../parts/state-badge.js'
import { fill } from '../strings/label.js'
import { RoomSettings } from './room-settings.js'

export function Room({ room, onLeave }: { room: RoomStatus; onLeave: () => void }) {
  const { t, api } = useCard()
  const { roomId, main, encrypted, members, memberCount, state, detail, counters } = room
  const [open, setOpen] = useFold(roomId)
  const [leaving, setLeaving] = useState(false)
  const name = room.name ?? roomId
  const others = `${members.join(', ')}${members.length < memberCount - 1 ? ', …' : ''}`
  const facts = [
    main && t.rooms.main,
    room.private && t.rooms.private,
    encrypted != null && (encrypted ? t.check.encrypted : t.check.unencrypted),
    memberCount > 0 && t.rooms.members(memberCount, others),
    room.sessionId ? t.rooms.conversation(room.title) : t.rooms.noConversation,
    counters.waiting > 0 && t.rooms.waiting(counters.waiting),
    counters.sendsPending > 0 && t.counters.sendsPending(counters.sendsPending),
  ]
  const faults = [
    detail && t.details[detail],
    ...room.unreadable.map((it) => fill(t.unreadable[it.reason], it)),
  ].filter(Boolean)

  return (
    <Row name={name} facts={facts}>
      <StateBadge state={state} t={t} />
      <button
        type="button"
        className="parley-button"
        aria-label={`${t.rooms.manage}: ${name}`}
        aria-expanded={open}
        onClick={() => setOpen(() => !open)}
      >
        {t.rooms.manage}
      </button>
      {faults.length > 0 && <p className="parley-error">{faults.join(' ')}</p>}
      {room.unconfirmed && (
        <div className="parley-below">
          <div className="parley-line">
            <p className="parley-hint parley-grow">{t.rooms.unconfirmed}</p>
            <ActionButton label={`${t.rooms.confirm}: ${name}`} work={() => api('confirmRoom', { roomId })}>
              {t.rooms.confirm}
            </ActionButton>
          </div>
        </div>
      )}
      {open && (
        <div className="parley-below">
          <div className="parley-line">
            <p className="parley-hint parley-grow">{leaving ? t.rooms.leaveWarning : roomId}</p>
            <Button onClick={leaving ? onLeave : () => setLeaving(true)}>
              {leaving ? t.rooms.leaveNow : t.rooms.leave}
            </Button>
            {leaving && <Button onClick={() => setLeaving(false)}>{t.form.cancel}</Button>}
          </div>
          {main ? <p className="parley-hint">{t.rooms.mainSettings}</p> : <RoomSettings roomId={roomId} />}
        </div>
      )}
    </Row>
  )
}
