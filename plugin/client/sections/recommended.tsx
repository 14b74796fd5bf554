// The "Recommended" button, and what the chosen abilities mean for this room and this model.

import { useCard } from '../context.js'
import type { SettingKey } from '../fields.js'
import { toInput } from '../inputs.js'
import { Button } from '../parts/button.js'
import { Notice } from '../parts/notice.js'
import { useAction } from '../use-action.js'

export function Recommended() {
  const { t, api, draft, overview } = useCard()
  const action = useAction()
  const recommend = async (): Promise<void> => {
    // What is recommended depends on the saved room.
    if (draft.dirty && !(await draft.save())) return
    const settings = Object.entries(await api('recommend'))
    draft.edit(Object.fromEntries(settings.map(([key, value]) => [key, toInput(key as SettingKey, value)])))
  }
  return (
    <div className="parley-block">
      <div className="parley-line">
        <p className="parley-hint parley-grow">{action.failed ? t.form.failed : t.phone.hint}</p>
        <Button disabled={action.busy} onClick={() => action.run(recommend)}>
          {t.phone.recommended}
        </Button>
      </div>
      {String(draft.input('approvers')).trim() && <Notice tone="warning">{t.phone.public}</Notice>}
      {draft.input('attachments') && overview.conversation?.takesImages === false && (
        <Notice tone="info">{t.phone.noImages}</Notice>
      )}
    </div>
  )
}
