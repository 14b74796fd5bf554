// The folded section. It unfolds by itself when one of its values is at fault.

import { Fragment, useEffect, useState } from 'react'
import { useCard } from '../context.js'
import { fieldsOf, type Group } from '../fields.js'
import { Chevron } from '../parts/chevron.js'
import { Fields } from '../parts/fields.js'
import { Kept } from './kept.js'

const FOLDED: Group[] = ['advanced', 'phone']

const isInside = (key: string | undefined): boolean => FOLDED.flatMap(fieldsOf).some((inside) => inside === key)

export function Advanced() {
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
      {open &&
        FOLDED.map((group) => (
          <Fragment key={group}>
            <Fields group={group} />
            {group === 'advanced' && <Kept />}
          </Fragment>
        ))}
    </>
  )
}
