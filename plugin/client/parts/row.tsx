import type { ReactNode } from 'react'

/** A list item. Its texts may be other people's, so they are isolated from the direction of ours. */
export function Row({
  name,
  facts,
  children,
}: {
  name: string
  facts: (string | false | undefined)[]
  children?: ReactNode
}) {
  return (
    <li className="parley-row">
      <span className="parley-grow parley-summary">
        <bdi className="parley-label">{name}</bdi>
        <span className="parley-hint parley-facts">
          {facts.map((fact, index) => fact && <bdi key={index}>{fact}</bdi>)}
        </span>
      </span>
      {children}
    </li>
  )
}
