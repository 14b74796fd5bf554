// The rooms and invitations that a check found.

import type { Check } from '../../../index.js'
import { useCard } from '../context.js'
import { Button } from '../parts/button.js'
import { Row } from '../parts/row.js'

export function Rooms({ rooms }: Pick<Check, 'rooms'>) {
  const { t, draft } = useCard()
  if (rooms.length === 0) return <p className="parley-hint">{t.check.noRooms}</p>
  return (
    <ul className="parley-list" aria-label={t.check.rooms}>
      {rooms.map(({ roomId, name, encrypted, memberCount }) => {
        const picked = draft.input('roomId') === roomId
        const text = picked ? t.check.picked : t.check.pick
        // Anyone can give a room any name, so its ID is always shown.
        const facts = [t.check.members(memberCount), encrypted && t.check.encrypted, name && roomId]
        return (
          <Row key={roomId} name={name || roomId} facts={facts}>
            <Button label={`${text}: ${name || roomId}`} disabled={picked} onClick={() => draft.edit({ roomId })}>
              {text}
            </Button>
          </Row>
        )
      })}
    </ul>
  )
}

interface InvitationsProps extends Pick<Check, 'invitations'> {
  busy: boolean
  onJoin: (roomId: string) => void
}

export function Invitations({ invitations, busy, onJoin }: InvitationsProps) {
  const { t } = useCard()
  if (invitations.length === 0) return null
  return (
    <ul className="parley-list" aria-label={t.check.invitations}>
      {invitations.map(({ roomId, name, inviter }) => (
        <Row key={roomId} name={name || roomId} facts={[t.check.invited(inviter), name && roomId]}>
          <Button label={`${t.check.join}: ${name || roomId}`} disabled={busy} onClick={() => onJoin(roomId)}>
            {t.check.join}
          </Button>
        </Row>
      ))}
    </ul>
  )
}
