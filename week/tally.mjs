// What the week expects of the agent, and the count of what went otherwise.
import { rings } from '../harness/rings.mjs'

const PATIENCE_MS = 180_000

export class Tally {
  outcomes = 0
  faults = { 'requests with no outcome': [], 'rings missed': [], 'rings needless': [], 'left over': [] }
  /** For each expected post, by its ID, who it is to ring for. */
  #ringsFor = new Map()

  /** Waits for a post that is to ring for these people and nobody else. The week goes on without one. */
  async expect(room, pattern, ...people) {
    this.outcomes++
    const post = await room.next(pattern, PATIENCE_MS).catch((error) => console.log(error.message))
    if (post) this.note(post, ...people)
    else this.faults['requests with no outcome'].push(String(pattern))
    return post
  }

  note(post, ...people) {
    this.#ringsFor.set(post.event_id, people)
  }

  /** Judges every event of the agent's in a room, for each person in it. Gives their number. */
  async judgeRings(room, ...people) {
    const events = await room.sent()
    for (const person of people) {
      for (const event of events) {
        const isWanted = this.#ringsFor.get(event.event_id)?.includes(person) ?? false
        if ((await rings(person, event)) !== isWanted)
          this.faults[isWanted ? 'rings missed' : 'rings needless'].push(event.content.body ?? event.type)
      }
    }
    return events.length
  }
}
