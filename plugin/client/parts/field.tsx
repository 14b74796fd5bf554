// The label, hint and error around one control.

import { type ReactNode, useEffect, useId } from 'react'
import { useCard } from '../context.js'
import { useForm } from '../use-draft.js'
import type { FieldKey } from '../fields.js'
import { fill } from '../strings/label.js'

/** What ties a control to its label and hint. */
export interface Wiring {
  id: string
  'aria-describedby': string
  'aria-invalid': boolean
}

interface Props {
  name: FieldKey
  /** Drawn at the end of the label's line. */
  aside?: (wiring: Wiring) => ReactNode
  children?: (wiring: Wiring) => ReactNode
  hint?: string
  /** What is wrong with the saved value. */
  fault?: string | false
}

export function Field({ name, aside, children, hint, fault }: Props) {
  const { t } = useCard()
  const { failure } = useForm()
  const id = useId()
  const refusal = failure?.invalid === name ? failure : undefined
  const wiring = { id, 'aria-describedby': `${id}-hint`, 'aria-invalid': Boolean(refusal ?? fault) }

  useEffect(() => {
    if (refusal) document.getElementById(id)?.focus()
  }, [id, refusal])

  return (
    <div className="parley-block parley-field">
      <div className="parley-line">
        <label className="parley-label parley-grow" htmlFor={id}>
          {t.fields[name].label}
        </label>
        {aside?.(wiring)}
      </div>
      {children?.(wiring)}
      {fault && <p className="parley-error">{fault}</p>}
      <p className={refusal ? 'parley-error' : 'parley-hint'} id={`${id}-hint`}>
        {refusal && `${t.form.invalid} `}
        {refusal?.suggestion && `${fill(t.suggestion, refusal)} `}
        {hint ?? t.fields[name].hint}
      </p>
    </div>
  )
}
