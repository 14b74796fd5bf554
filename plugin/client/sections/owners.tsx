// Each owner's direct chat, and whether their sessions can approve.
import type { OwnerStatus } from '../../../index.js'
import { useCard } from '../context.js'
import { ActionButton } from '../parts/action.js'
import { Row } from '../parts/row.js'

export function Owners() {
  const { t, overview } = useCard()
  const { owners = [] } = overview.readiness
  if (!owners.length) return null
  return (
    <div className="parley-block">
      <span className="parley-label">{t.owners.title}</span>
      <ul className="parley-list" aria-label={t.owners.title}>
        {owners.map((owner) => (
          <Owner key={owner.userId} {...owner} />
        ))}
      </ul>
    </div>
  )
}

function Owner({ userId, chat, detail, proof }: OwnerStatus) {
  const { t, api } = useCard()
  const unsigned = proof?.unsignedSessions.join(', ')
  const approvals =
    proof &&
    (proof.doubt === 'identity-changed'
      ? t.doubts[proof.doubt]
      : proof.doubt
        ? t.owners.noProof
        : unsigned
          ? t.owners.someProof(unsigned)
          : t.owners.proof)
  return (
    <Row name={userId} facts={[detail ? t.details[detail] : t.owners.chat[chat], approvals]}>
      {chat === 'none' && (
        <ActionButton label={`${t.owners.open}: ${userId}`} work={() => api('greet', { userId })}>
          {t.owners.open}
        </ActionButton>
      )}
      {proof?.doubt === 'identity-changed' && (
        <ActionButton work={() => api('acceptIdentity', { userId })}>{t.doubted.accept}</ActionButton>
      )}
    </Row>
  )
}
