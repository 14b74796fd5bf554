// Readiness in plain words, with the next step.

import type { Counters } from '../../../index.js'
import { useCard } from '../context.js'
import { isField } from '../fields.js'
import { Button } from '../parts/button.js'
import { Notice } from '../parts/notice.js'
import { STATE_TONES } from '../parts/state-badge.js'
import { useAction } from '../use-action.js'

export function Status() {
  const { t, api, overview, draft, refresh } = useCard()
  const { state, detail, field, waitSeconds, roomId, replacementRoomId, counters, warnings } = overview.readiness
  const takingOver = useAction()
  const label = (key: string): string => (isField(key) ? t.fields[key].label : key)
  const title = overview.conversation?.title
  const counted = (Object.keys(t.counters) as (keyof Counters)[]).filter((key) => counters[key] > 0)

  return (
    <Notice tone={STATE_TONES[state]}>
      {state === 'bound' && <p>{title ? t.status.boundTo(title) : roomId ? t.states.bound.text : t.status.account}</p>}
      {detail ? <p>{t.details[detail]}</p> : state !== 'bound' && <p>{t.states[state].text}</p>}
      {waitSeconds && <p>{t.status.wait(waitSeconds)}</p>}
      {field && <p>{t.status.field(label(field))}</p>}
      {warnings?.map(({ key }) => (
        <p key={key}>{t.status.unused(label(key))}</p>
      ))}
      {detail === 'served-elsewhere' && (
        <Button disabled={takingOver.busy} onClick={() => takingOver.run(() => api('takeOver').then(refresh))}>
          {t.status.takeOver}
        </Button>
      )}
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
