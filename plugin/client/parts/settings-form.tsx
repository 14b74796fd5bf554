// A form whose values the bridge gives: what is in force, and where that comes from.
import { type ReactNode, useEffect, useState } from 'react'
import type { Choices, FormFields } from '../api.js'
import { useCard } from '../context.js'
import { useDraft } from '../use-draft.js'
import { Footer, Form } from './form.js'

interface Props {
  /** A room's ID, `*` for the defaults, or `main`. */
  of: string
  /** Tells two forms of the same settings apart. */
  name?: string
  children: ReactNode
}

export function SettingsForm({ of: roomId, name = roomId, children }: Props) {
  const { api, revision, overview } = useCard()
  const [shown, setShown] = useState<{ fields?: FormFields; choices: Choices }>()
  const draft = useDraft(name, shown?.fields ?? {}, async (changes) => {
    const result = await api('saveRoom', { roomId, ...changes })
    setShown(await api('roomSettings', { roomId }))
    return result
  })
  // A room's defaults depend on who is in it.
  const room = overview.readiness.rooms?.find((room) => (roomId === 'main' ? room.main : room.roomId === roomId))

  useEffect(() => {
    let current = true
    // The card says by itself when DSH does not answer.
    api('roomSettings', { roomId }).then(
      (answer) => current && setShown(answer),
      () => {},
    )
    return () => void (current = false)
  }, [api, roomId, revision, room?.private, room?.memberCount, room?.main])

  if (!shown?.fields) return null
  return (
    <Form draft={{ ...draft, choices: shown.choices }}>
      {children}
      <Footer />
    </Form>
  )
}
