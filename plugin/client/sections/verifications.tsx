// The emoji of a verification that someone has started from their client.
import { useCard } from '../context.js'
import { ActionButton } from '../parts/action.js'
import { Notice } from '../parts/notice.js'

const TONES = { waiting: 'info', compare: 'info', done: 'ok', cancelled: 'warning' } as const

export function Verifications() {
  const { t, api, overview } = useCard()
  return overview.readiness.verifications?.map(({ flowId, userId, deviceId, stage, emoji }) => (
    <Notice key={flowId} tone={TONES[stage]}>
      <p>{t.verification.stages[stage](`${userId} (${deviceId})`)}</p>
      {stage === 'compare' && (
        <>
          <ul className="parley-emoji">
            {emoji.map(({ symbol, name }, index) => (
              <li key={index}>
                <span>{symbol}</span>
                {name}
              </li>
            ))}
          </ul>
          <div className="parley-buttons">
            <ActionButton work={() => api('verify', { flowId, matches: true })}>{t.verification.match}</ActionButton>
            <ActionButton work={() => api('verify', { flowId, matches: false })}>
              {t.verification.mismatch}
            </ActionButton>
          </div>
        </>
      )}
    </Notice>
  ))
}
