import { type ReactNode, useEffect } from 'react'
import { useCard } from '../context.js'
import { useUnsaved } from '../use-draft.js'
import { useKept } from '../use-kept.js'
import { Chevron } from './chevron.js'

interface Props {
  name: string
  title: string
  /** It unfolds by itself whenever this becomes a new, truthy value. */
  attention?: unknown
  /** The name of a form inside, whose unsaved edits are to be marked. */
  form?: string
  children: ReactNode
}

export const useFold = (name: string) => useKept(`fold ${name}`, false)

export function Fold({ name, title, attention, form, children }: Props) {
  const { t } = useCard()
  const isUnsaved = useUnsaved(form) && form
  const [open, setOpen] = useFold(name)

  useEffect(() => {
    if (attention) setOpen(() => true)
  }, [attention, setOpen])

  return (
    <>
      <button
        type="button"
        className="parley-fold"
        aria-label={title}
        aria-expanded={open}
        onClick={() => setOpen(() => !open)}
      >
        <span className="parley-label parley-grow">{title}</span>
        {isUnsaved && <span className="parley-badge">{t.form.unsaved}</span>}
        <Chevron />
      </button>
      {open && (
        <div role="group" aria-label={title} className="parley-folded">
          {children}
        </div>
      )}
    </>
  )
}
