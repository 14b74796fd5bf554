// Readiness in plain words, with the next step.

import type { Counters } from '../../../index.js'
import { useCard } from '../context.js'
import { isField } from '../fields.js'
import { Button } from '../parts/button.js'
import { Notice } from '../parts/notice.js'
import { STATE_TONES } from '../parts/state-badge.js'

export function Status() {
  const { t, overview, draft } = useCard()
  const { state, detail, field, waitSeconds, replacementRoomId, counters } = overview.readiness
  const title = overview.conversation?.title
  const counted = (Object.keys(t.counters) as (keyof Counters)[]).filter((key) => counters[key] > 0)
  // The advice would be about values that have since been replaced.
  const superseded = overview.restartPending && state !== 'bound'

  return (
    <Notice tone={STATE_TONES[state]}>
      {state === 'bound' && <p>{title ? t.status.boundTo(title) : t.states.bound.text}</p>}
      {detail ? <p>{t.details[detail]}</p> : state !== 'bound' && !superseded && <p>{t.states[state].text}</p>}
      {waitSeconds && <p>{t.status.wait(waitSeconds)}</p>}
      {field && !superseded && <p>{t.status.field(isField(field) ? t.fields[field].label : field)}</p>}
      {superseded && <p>{t.status.superseded}</p>}
      {counted.map((key) => (
        <p key={key}>{t.counters[key](counters[key])}</p>
      ))}
      {replacementRoomId && (
        <Button
          disabled={draft.input('roomId') === replacementRoomId}
          onClick={() => draft.edit({ roomId: replacementRoomId })}
        >
          {t.status.useSuccessor}
        </Button>
      )}
    </Notice>
  )
}
