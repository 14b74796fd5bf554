// Proxy hooks that page a room of the test's Synapse in the ways of other homeservers, as their source has them.

const MAX_LIMIT = 100

/**
 * Each gets the numbers of the room's events in the order of the page, and gives those on the page with its `end`.
 * A sync's position lies at an event's number, or halfway to the next if something else has happened since.
 */
const SERVERS = {
  /** And Continuwuity. A token is an event's own number. `from` and `to` exclude it, and any other `to` is ignored. */
  Tuwunel(numbers, { forward, from, to, limit }) {
    const rest = numbers.filter((number) => from === undefined || (forward ? number > from : number < from))
    const page = rest.slice(0, rest.includes(to) ? rest.indexOf(to) : undefined).slice(0, limit)
    return { page, end: page.at(-1) }
  },
  /** A range excludes its older end, which a sync's position rounds up to an event. `end` is one before the last. */
  Dendrite(numbers, { forward, from, to, limit }) {
    const [older = -1, newer = Infinity] = forward ? [from, to] : [to, from]
    const page = numbers.filter((number) => number > Math.ceil(older) && number <= newer).slice(0, limit)
    const end = page.at(-1) - 1
    return { page, end: end >= 0 && end !== from ? end : undefined }
  },
}

/** `user` is the bridge's account. `isAtEvent` says that the last thing before each sync was an event of the room. */
export const pagesLike =
  (server, user, { isAtEvent }) =>
  async (exchange) => {
    const [, roomId] = exchange.path.match(/\/rooms\/(.+)\/messages$/) ?? []
    if (!roomId) return
    const page = async (query) => (await user.inRoom('GET', roomId, `/messages?${new URLSearchParams(query)}`)).chunk
    const events = await page({ dir: 'f', limit: 1000 })
    const position = async (token) => {
      if (!token || token.startsWith('n')) return token ? Number(token.slice(1)) : undefined
      const [newest] = await page({ dir: 'b', limit: 1, from: token })
      return events.findIndex(({ event_id }) => event_id === newest.event_id) + (isAtEvent ? 0 : 0.5)
    }
    const { dir, from, to, limit } = Object.fromEntries(exchange.query)
    const [forward, numbers] = [dir === 'f', [...events.keys()]]
    const found = SERVERS[server](forward ? numbers : numbers.reverse(), {
      forward,
      from: await position(from),
      to: await position(to),
      limit: Math.min(limit, MAX_LIMIT),
    })
    const end = found.end === undefined ? undefined : `n${found.end}`
    exchange.respond({ body: { chunk: found.page.map((number) => events[number]), end } })
  }
