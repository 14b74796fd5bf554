// A room's own settings, or those under '*'. The fields show what applies there, and only what is changed is saved.
import { useEffect, useState } from 'react'
import type { Values } from '../api.js'
import { useCard } from '../context.js'
import { ActionButton } from '../parts/action.js'
import { Fields } from '../parts/fields.js'
import { Footer, Form } from '../parts/form.js'
import { useDraft } from '../use-draft.js'

export function RoomSettings({ roomId }: { roomId: string }) {
  const { t, api, revision } = useCard()
  const [values, setValues] = useState<Values>()
  const draft = useDraft(roomId, values ?? {}, async ({ settings }) => {
    const result = await api('saveRoom', { roomId, settings })
    setValues((await api('roomSettings', { roomId })).settings)
    return result
  })

  useEffect(() => {
    let current = true
    // The card says by itself when DSH does not answer.
    api('roomSettings', { roomId }).then(
      ({ settings }) => current && setValues(settings),
      () => {},
    )
    return () => void (current = false)
  }, [api, roomId, revision])

  if (!values) return null
  return (
    <Form draft={draft}>
      <div className="parley-line parley-lead">
        <p className="parley-hint parley-grow">{roomId === '*' ? t.rooms.othersHint : t.rooms.ownHint}</p>
        <ActionButton work={() => api('saveRoom', { roomId, settings: null })}>{t.rooms.reset}</ActionButton>
      </div>
      <Fields group="room" />
      <Footer />
    </Form>
  )
}
