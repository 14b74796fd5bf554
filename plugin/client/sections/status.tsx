// Readiness in plain words, with the next step.
import type { Counters } from '../../../index.js'
import { useCard } from '../context.js'
import { ActionButton } from '../parts/action.js'
import { ConfirmButton } from '../parts/confirm.js'
import { Notice } from '../parts/notice.js'
import { STATE_TONES } from '../parts/state-badge.js'
import { Warnings } from '../parts/warnings.js'
import { fill, labelOf } from '../strings/label.js'
import { BrowserButton } from './browser-sign-in.js'

export function Status() {
  const { t, api, overview } = useCard()
  const { readiness, settings, conversation, firstRun } = overview
  const { state, detail, field, suggestion, waitSeconds, userId, roomId, replacementRoomId, counters, device } =
    readiness
  if (firstRun) return <Warnings warnings={readiness.warnings} />
  if (overview.onlyCrosstalk) return <Notice>{t.status.onlyCrosstalk}</Notice>
  const counted = (Object.keys(t.counters) as (keyof Counters)[]).filter((key) => counters[key] > 0)

  return (
    <>
      <Notice tone={detail && state === 'bound' ? 'warning' : STATE_TONES[state]}>
        {userId && <p>{t.status.account(userId)}</p>}
        {state === 'bound' && roomId && <p>{t.status.boundTo(conversation?.title)}</p>}
        {detail ? <p>{t.details[detail]}</p> : state !== 'bound' && <p>{t.states[state]}</p>}
        {waitSeconds && <p>{t.status.wait(waitSeconds)}</p>}
        {field && <p>{fill(t.field, { key: labelOf(t, field) })}</p>}
        {suggestion && <p>{fill(t.suggestion, readiness)}</p>}
        {field === 'roomId' && state === 'missing-settings' && <p>{t.quotes}</p>}
        {counted.map((key) => (
          <p key={key}>{t.counters[key](counters[key])}</p>
        ))}
        {detail === 'served-elsewhere' && <ActionButton work={() => api('takeOver')}>{t.status.takeOver}</ActionButton>}
        {detail === 'sign-in-ended' && <BrowserButton place="status" />}
        {detail === 'room-not-joined' && (
          <ActionButton work={() => api('join', { roomId: String(settings.roomId) })}>{t.status.join}</ActionButton>
        )}
        {replacementRoomId && (
          <ActionButton work={() => api('save', { settings: { roomId: replacementRoomId } })}>
            {t.status.useSuccessor}
          </ActionButton>
        )}
      </Notice>
      {device?.recovery && (
        <Notice tone="warning">
          <p>{t.recovery[device.recovery]}</p>
          {device.recovery === 'no-secret-storage' && (
            <ConfirmButton warning={t.device.resetWarning} work={() => api('resetIdentity')}>
              {t.device.resetIdentity}
            </ConfirmButton>
          )}
        </Notice>
      )}
      <Warnings warnings={readiness.warnings} />
    </>
  )
}
