// The folded section. It unfolds by itself when one of its values is at fault.

import { type ReactNode, useEffect, useState } from 'react'
import { useCard } from '../context.js'
import { fieldsOf } from '../fields.js'
import { Chevron } from '../parts/chevron.js'

const isInside = (key: string | undefined): boolean => fieldsOf('advanced').some((inside) => inside === key)

export function Advanced({ children }: { children: ReactNode }) {
  const { t, draft, overview } = useCard()
  const [open, setOpen] = useState(isInside(overview.readiness.field))

  useEffect(() => {
    if (isInside(draft.refusal?.key)) setOpen(true)
  }, [draft.refusal])

  return (
    <>
      <button type="button" className="parley-fold" aria-expanded={open} onClick={() => setOpen(!open)}>
        <span className="parley-label parley-grow">{t.form.advanced}</span>
        <Chevron />
      </button>
      {open && children}
    </>
  )
}
