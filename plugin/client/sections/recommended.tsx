// "Recommended": shows what it would change for the main room, and on a second press saves that and nothing else.
import type { Recommendation } from '../../../index.js'
import { useCard } from '../context.js'
import { useForm } from '../use-draft.js'
import type { SettingKey } from '../fields.js'
import { Button } from '../parts/button.js'
import { FailureText } from '../parts/failure.js'
import { Notice } from '../parts/notice.js'
import type { FieldText } from '../strings/types.js'
import { useAction } from '../use-action.js'

export function Recommended() {
  const { t, api, overview } = useCard()
  const draft = useForm()
  const [asking, applying] = [useAction<Recommendation>(), useAction()]
  const settings = asking.result && !asking.failure ? asking.result.changes : undefined
  const changes = Object.entries(settings ?? {}).map(([key, value]) => {
    const { label, options }: FieldText = t.fields[key as SettingKey]
    return t.check.finding(label, options?.[String(value)] ?? (value ? t.phone.on : t.phone.off))
  })

  const press = (): void =>
    void (settings && changes.length
      ? applying.run(() => api('save', { settings }))
      : asking.run(() => api('recommendation')))

  return (
    <div className="parley-block">
      <div className="parley-line">
        <p className="parley-hint parley-grow">{t.phone.hint}</p>
        <Button disabled={asking.busy || applying.busy} onClick={press}>
          {changes.length ? t.phone.apply : t.phone.recommended}
        </Button>
      </div>
      {settings && (
        <Notice tone="info">
          <p>{changes.length ? t.phone.willChange : t.phone.noChange}</p>
          {changes.map((change) => (
            <p key={change}>{change}</p>
          ))}
        </Notice>
      )}
      <FailureText failure={asking.failure ?? applying.failure} />
      {draft.input('attachments') && overview.conversation?.takesImages === false && (
        <Notice tone="info">{t.phone.noImages}</Notice>
      )}
    </div>
  )
}
