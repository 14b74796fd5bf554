// The sections of the open card, in order, and the buttons that save them.

import type { FormEvent } from 'react'
import { useCard } from './context.js'
import { isField } from './fields.js'
import { Button } from './parts/button.js'
import { Fields } from './parts/fields.js'
import { Advanced } from './sections/advanced.js'
import { Audience } from './sections/audience.js'
import { Check } from './sections/check.js'
import { Device } from './sections/device.js'
import { Doubted } from './sections/doubted.js'
import { Peers } from './sections/peers.js'
import { Recommended } from './sections/recommended.js'
import { Remote } from './sections/remote.js'
import { Served } from './sections/served.js'
import { Status } from './sections/status.js'
import { useAction } from './use-action.js'

export function Form({ offline }: { offline: boolean }) {
  const { t, draft } = useCard()
  const saving = useAction()
  const refused = draft.refusal?.key
  const problem = saving.failed
    ? t.form.failed
    : refused && t.form.refused(isField(refused) ? t.fields[refused].label : refused)
  const submit = (event: FormEvent): void => {
    event.preventDefault()
    if (draft.dirty) saving.run(draft.save)
  }

  return (
    <form noValidate onSubmit={submit}>
      {!offline && <Status />}
      <Served />
      <Fields group="account" />
      <Check />
      <Fields group="room" />
      <Audience />
      <Fields group="encryption" />
      <Device />
      <Doubted />
      <Recommended />
      <Advanced />
      <Remote />
      <Peers />
      <div className="parley-footer">
        <div className="parley-grow">
          {problem && (
            <p className="parley-error" role="alert">
              {problem}
            </p>
          )}
        </div>
        <Button disabled={!draft.dirty || saving.busy} onClick={draft.discard}>
          {t.form.discard}
        </Button>
        <Button submit disabled={!draft.dirty || saving.busy}>
          {saving.busy ? t.form.saving : t.form.save}
        </Button>
      </div>
    </form>
  )
}
