import { type ReactNode, useState } from 'react'
import { useCard } from '../context.js'

const MAX_SHOWN = 8

interface Props<Item> {
  title: string
  items: Item[]
  /** What a search looks in. */
  texts: (item: Item) => (string | undefined)[]
  children: (item: Item) => ReactNode
}

/** A list that shows its first few items, and finds the others. */
export function Searchable<Item>({ title, items, texts, children }: Props<Item>) {
  const { t } = useCard()
  const [typed, setTyped] = useState('')
  const wanted = typed.trim().toLowerCase()
  const found = items.filter((item) => texts(item).some((text) => text?.toLowerCase().includes(wanted)))
  return (
    <>
      {(items.length > MAX_SHOWN || typed) && (
        <input
          type="search"
          className="parley-input"
          aria-label={t.form.search(title)}
          placeholder={t.form.search(title)}
          value={typed}
          onChange={(event) => setTyped(event.target.value)}
        />
      )}
      {found.length > 0 && (
        <ul className="parley-list parley-whole" aria-label={title}>
          {found.slice(0, MAX_SHOWN).map(children)}
        </ul>
      )}
      {(found.length > MAX_SHOWN || !found.length) && (
        <p className="parley-hint" role="status">
          {found.length ? t.form.andMore(found.length - MAX_SHOWN) : t.form.noneFound}
        </p>
      )}
    </>
  )
}
