import { createHash } from 'node:crypto'

/** A stream of choices for each `purpose`, so that timing in one part cannot change the choices of another. */
export function seeded(seed, purpose) {
  let drawn = 0
  const below = (limit) => createHash('sha256').update(`${seed} ${purpose} ${drawn++}`).digest().readUInt32BE() % limit
  const pick = (list) => list[below(list.length)]
  function shuffled(list) {
    const rest = [...list]
    return list.map(() => rest.splice(below(rest.length), 1)[0])
  }
  return { below, pick, shuffled }
}
