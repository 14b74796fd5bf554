// The conversation that `keepConversation` would bind again.
import { useCard } from '../context.js'
import { ActionButton } from '../parts/action.js'

export function Kept() {
  const { t, api, overview } = useCard()
  if (!overview.kept) return null
  return (
    <div className="parley-block">
      <div className="parley-line">
        <span className="parley-grow">
          <span className="parley-label">{t.kept.label(overview.kept.title)}</span>
          <span className="parley-hint">{t.kept.hint}</span>
        </span>
        <ActionButton work={() => api('forget')}>{t.kept.forget}</ActionButton>
      </div>
    </div>
  )
}
