// Rooms to pick as the main one, and invitations to answer.

import type { Check } from '../../../index.js'
import { useCard } from '../context.js'
import { useForm } from '../use-draft.js'
import { Button } from '../parts/button.js'
import { Row } from '../parts/row.js'

export function JoinedRooms({ rooms }: Pick<Check, 'rooms'>) {
  const { t } = useCard()
  const draft = useForm()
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
  onAnswer: (endpoint: 'join' | 'leave', roomId: string) => void
}

export function Invitations({ invitations, busy, onAnswer }: InvitationsProps) {
  const { t } = useCard()
  if (invitations.length === 0) return null
  return (
    <ul className="parley-list" aria-label={t.check.invitations}>
      {invitations.map(({ roomId, name, inviter }) => (
        <Row key={roomId} name={name || roomId} facts={[t.check.invited(inviter)]}>
          <Button label={`${t.check.join}: ${name || roomId}`} disabled={busy} onClick={() => onAnswer('join', roomId)}>
            {t.check.join}
          </Button>
          <Button
            label={`${t.check.decline}: ${name || roomId}`}
            disabled={busy}
            onClick={() => onAnswer('leave', roomId)}
          >
            {t.check.decline}
          </Button>
        </Row>
      ))}
    </ul>
  )
}
