// Users whose answers or remote mail are refused for want of proof.

import { useCard } from '../context.js'
import { Button } from '../parts/button.js'
import { Row } from '../parts/row.js'
import { useAction } from '../use-action.js'

export function Doubted() {
  const { t, api, overview, refresh } = useCard()
  const action = useAction()
  const { doubted } = overview.readiness
  if (!doubted.length) return null
  return (
    <div className="parley-block">
      <span className="parley-label">{action.failed ? t.form.failed : t.doubted.title}</span>
      <ul className="parley-list" aria-label={t.doubted.title}>
        {doubted.map(({ userId, doubt }) => (
          <Row key={userId} name={userId} facts={[t.doubted.doubts[doubt]]}>
            {doubt === 'identity-changed' && (
              <Button
                disabled={action.busy}
                onClick={() => action.run(() => api('acceptIdentity', { userId }).then(refresh))}
              >
                {t.doubted.accept}
              </Button>
            )}
          </Row>
        ))}
      </ul>
    </div>
  )
}
