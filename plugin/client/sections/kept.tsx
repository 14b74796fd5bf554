// The conversation that `keepConversation` would bind again.

import { useCard } from '../context.js'
import { Button } from '../parts/button.js'
import { useAction } from '../use-action.js'

export function Kept() {
  const { t, api, overview, refresh } = useCard()
  const forgetting = useAction()
  if (!overview.kept) return null
  return (
    <div className="parley-block">
      <div className="parley-line">
        <span className="parley-grow">
          <span className="parley-label">{t.kept.label(overview.kept.title)}</span>
          <span className="parley-hint">{t.kept.hint}</span>
        </span>
        <Button disabled={forgetting.busy} onClick={() => forgetting.run(() => api('forget').then(refresh))}>
          {t.kept.forget}
        </Button>
      </div>
      {forgetting.failed && (
        <p className="parley-error" role="alert">
          {t.form.failed}
        </p>
      )}
    </div>
  )
}
