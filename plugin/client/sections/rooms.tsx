// The rooms that the agent serves, its invitations, and joining by address.
import { type FormEvent, useRef, useState } from 'react'
import type { RoomStatus } from '../../../index.js'
import { useCard } from '../context.js'
import { Button } from '../parts/button.js'
import { FailureText } from '../parts/failure.js'
import { Searchable } from '../parts/searchable.js'
import { type Failure, useAction } from '../use-action.js'
import { Invitations } from './choices.js'
import { Room } from './room.js'

export function Rooms() {
  const { t, api, overview } = useCard()
  const { rooms = [], invitations = [], userId } = overview.readiness
  const heading = useRef<HTMLSpanElement>(null)
  const [address, setAddress] = useState('')
  const [joining, answering] = [useAction(), useAction()]
  if (!userId || !(rooms.length || overview.manyRooms)) return null

  // The row that had the focus is about to go.
  const keepFocus = (): void => heading.current?.focus()
  const answer = (endpoint: 'join' | 'leave', roomId: string): void => {
    keepFocus()
    void answering.run(() => api(endpoint, { roomId }))
  }
  const leave = async (roomId: string): Promise<Failure> => {
    const result = await api('leave', { roomId })
    if (!result.detail) keepFocus()
    return result
  }
  // Those that need a person come first, then those in use.
  const rank = ({ main, detail, unconfirmed, roomId }: RoomStatus): number =>
    main ? 0 : detail || unconfirmed ? 1 : overview.rooms[roomId]?.tokens ? 2 : 3
  const join = (event?: FormEvent): void => {
    event?.preventDefault()
    void joining
      .run(() => api('join', { roomId: address }))
      .then((result) => result && !result.detail && setAddress(''))
  }

  return (
    <div className="parley-block">
      <span ref={heading} tabIndex={-1} className="parley-label parley-anchor">
        {t.rooms.title}
      </span>
      <Invitations invitations={invitations} busy={answering.busy} onAnswer={answer} />
      <FailureText failure={answering.failure} />
      {rooms.length ? (
        <Searchable
          title={t.rooms.title}
          items={rooms.toSorted((one, other) => rank(one) - rank(other))}
          texts={({ name, roomId, title, members }) => [name, roomId, title, ...members]}
        >
          {(room) => <Room key={room.roomId} room={room} onLeave={() => leave(room.roomId)} />}
        </Searchable>
      ) : (
        <p className="parley-hint">{t.rooms.none}</p>
      )}
      {overview.manyRooms && (
        <form className="parley-line" onSubmit={join}>
          <input
            className="parley-input"
            aria-label={t.rooms.address}
            placeholder="#team:example.org"
            spellCheck={false}
            autoCapitalize="off"
            value={address}
            onChange={(event) => (setAddress(event.target.value), joining.clear())}
          />
          <Button disabled={joining.busy} onClick={() => join()}>
            {t.check.join}
          </Button>
        </form>
      )}
      <FailureText failure={joining.failure} />
    </div>
  )
}
