// A form around one draft, and the buttons that save it.
import type { FormEvent, ReactNode } from 'react'
import { useCard } from '../context.js'
import { type Draft, DraftContext, useForm } from '../use-draft.js'
import { Button } from './button.js'
import { FailureText } from './failure.js'

export function Form({ draft, onSubmit, children }: { draft: Draft; onSubmit?: () => void; children: ReactNode }) {
  const submit = (event: FormEvent): void => {
    event.preventDefault()
    if (onSubmit) onSubmit()
    else if (draft.dirty) void draft.save()
  }
  return (
    <form noValidate onSubmit={submit}>
      <DraftContext.Provider value={draft}>{children}</DraftContext.Provider>
    </form>
  )
}

export function Footer() {
  const { t } = useCard()
  const { dirty, busy, isSaved, failure, discard } = useForm()
  return (
    <div className="parley-footer">
      <FailureText failure={failure} />
      <span className="parley-hint" role="status">
        {isSaved && t.form.saved}
      </span>
      <Button disabled={!dirty || busy} onClick={discard}>
        {t.form.discard}
      </Button>
      <Button submit disabled={!dirty || busy}>
        {busy ? t.form.saving : t.form.save}
      </Button>
    </div>
  )
}
