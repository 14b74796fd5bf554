import { type ReactNode, useEffect } from 'react'
import { useKept } from '../use-kept.js'
import { Chevron } from './chevron.js'

interface Props {
  name: string
  title: string
  /** It unfolds by itself whenever this becomes a new, truthy value. */
  attention?: unknown
  children: ReactNode
}

export const useFold = (name: string) => useKept(`fold ${name}`, false)

export function Fold({ name, title, attention, children }: Props) {
  const [open, setOpen] = useFold(name)

  useEffect(() => {
    if (attention) setOpen(() => true)
  }, [attention, setOpen])

  return (
    <>
      <button type="button" className="parley-fold" aria-expanded={open} onClick={() => setOpen(() => !open)}>
        <span className="parley-label parley-grow">{title}</span>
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
