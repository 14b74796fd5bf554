// Users whose answers or remote mail are refused for want of proof.
import { useCard } from '../context.js'
import { ActionButton } from '../parts/action.js'
import { Row } from '../parts/row.js'

export function Doubted() {
  const { t, api, overview } = useCard()
  const { doubted, owners = [] } = overview.readiness
  const others = doubted.filter(({ userId }) => !owners.some((owner) => owner.userId === userId && owner.proof?.doubt))
  if (!others.length) return null
  return (
    <div className="parley-block">
      <span className="parley-label">{t.doubted.title}</span>
      <ul className="parley-list" aria-label={t.doubted.title}>
        {others.map(({ userId, doubt }) => (
          <Row key={userId} name={userId} facts={[t.doubts[doubt]]}>
            {doubt === 'identity-changed' && (
              <ActionButton work={() => api('acceptIdentity', { userId })}>{t.doubted.accept}</ActionButton>
            )}
          </Row>
        ))}
      </ul>
    </div>
  )
}
