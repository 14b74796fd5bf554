// Compares what was promised with what arrived.

/**
 * `sent` is `[{id, promise}]` in order. A promise is `once`, `at-most-once` or `never`.
 * `arrived` is `[{id, late?}]` in order. One that is `late` may be out of order.
 * `also` has further lists of what went wrong, by their names.
 */
export function tally(sent, arrived, also = {}) {
  const places = new Map(sent.map(({ id }, place) => [id, place]))
  const seen = new Set()
  const wrong = { lost: [], repeated: [], reordered: [], unexpected: [], ...also }
  let previous = -1
  for (const { id, late } of arrived) {
    const place = places.get(id)
    if (seen.has(id)) wrong.repeated.push(id)
    else if (place === undefined || sent[place].promise === 'never') wrong.unexpected.push(id)
    else if (!late) {
      if (place < previous) wrong.reordered.push(id)
      previous = place
    }
    seen.add(id)
  }
  const promised = (kind) => sent.filter(({ promise }) => promise === kind).map(({ id }) => id)
  wrong.lost = promised('once').filter((id) => !seen.has(id))
  const counts = {
    sent: sent.length,
    refused: promised('never').length,
    unsure: promised('at-most-once').length,
    arrived: seen.size,
    late: arrived.filter(({ late }) => late).length,
  }
  return { counts, wrong }
}
