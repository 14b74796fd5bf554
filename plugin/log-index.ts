// What the handoff needs of an awake conversation's log. DSH copies the whole log for each read, so it is read once,
// and then followed by its events.

import type { LogEvent, Session } from './dsh.js'
import { BOUNDARIES, loggedId } from './events.js'
import { eventsOf } from './host.js'

export interface LogIndex {
  /** How many events it covers. */
  read: number
  ids: Set<string | undefined>
  /** The type of the last event that began or ended a turn or a step. */
  boundary?: string
}

function add(index: LogIndex, event: LogEvent): void {
  index.read++
  index.ids.add(loggedId(event))
  if (BOUNDARIES.has(event.type)) index.boundary = event.type
}

export class LogIndexes {
  readonly #indexes = new WeakMap<Session, LogIndex>()

  /** An event that does not follow the last is left for `of`, which then reads the log. */
  note(session: Session, event: LogEvent): void {
    const index = this.#indexes.get(session)
    if (index && index.read === event.seq) add(index, event)
  }

  of(session: Session): LogIndex {
    const index = this.#indexes.get(session) ?? { read: 0, ids: new Set() }
    this.#indexes.set(session, index)
    if (index.read !== session.seq) for (const event of eventsOf(session).slice(index.read)) add(index, event)
    return index
  }
}
