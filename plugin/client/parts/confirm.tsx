import { useState } from 'react'
import { useCard } from '../context.js'
import { type Failure, useAction } from '../use-action.js'
import { Button } from './button.js'
import { FailureText } from './failure.js'

interface Props {
  children: string
  label?: string
  /** What goes, and cannot be had back. */
  warning: string
  work: () => Promise<Failure>
}

/** A button that acts on a second press. It stays the same element, and so keeps the focus. */
export function ConfirmButton({ children, label, warning, work }: Props) {
  const { t } = useCard()
  const [isAsked, setAsked] = useState(false)
  const action = useAction()
  const press = (): void => void (isAsked ? action.run(work).then(() => setAsked(false)) : setAsked(true))
  return (
    <div className={isAsked || action.failure ? 'parley-buttons parley-below' : 'parley-buttons'}>
      {isAsked && (
        <p className="parley-below" role="alert">
          {warning}
        </p>
      )}
      <Button label={isAsked ? undefined : label} disabled={action.busy} onClick={press}>
        {isAsked ? t.form.confirm(children) : children}
      </Button>
      {isAsked && <Button onClick={() => setAsked(false)}>{t.form.cancel}</Button>}
      <FailureText failure={action.failure} />
    </div>
  )
}
