// The crosstalk peers, with names to copy and to change.

import { useEffect, useState } from 'react'
import { useCard } from '../context.js'
import { Button } from '../parts/button.js'
import { Row } from '../parts/row.js'
import { Searchable } from '../parts/searchable.js'
import { Rename } from './rename.js'

const FEEDBACK_MS = 2000

export function Peers() {
  const { t, overview } = useCard()
  const { peers } = overview
  return (
    <div className="parley-block">
      <span className="parley-label">{t.peers.title}</span>
      <p className="parley-hint">{!peers ? t.peers.off : peers.length ? t.peers.hint : t.peers.none}</p>
      {peers && peers.length > 0 && (
        <Searchable
          title={t.peers.title}
          items={peers}
          texts={({ name, title, room, cwd }) => [name, title, room, cwd]}
        >
          {({ name, ref, status, cwd, title, room }) => (
            <Row
              key={ref}
              name={name}
              facts={[t.peers.presence[status], title && t.rooms.conversation(title), room && t.peers.room(room), cwd]}
            >
              <Copy name={name} />
              {overview.crosstalk?.ownRefs.includes(ref) && <Rename name={name} reference={ref} />}
            </Row>
          )}
        </Searchable>
      )}
    </div>
  )
}

function Copy({ name }: { name: string }) {
  const { t } = useCard()
  const [phase, setPhase] = useState<'copy' | 'copied' | 'copyFailed'>('copy')

  useEffect(() => {
    if (phase === 'copy') return
    const timer = setTimeout(() => setPhase('copy'), FEEDBACK_MS)
    return () => clearTimeout(timer)
  }, [phase])

  const copy = async (): Promise<void> => {
    try {
      await navigator.clipboard.writeText(name)
      setPhase('copied')
    } catch {
      setPhase('copyFailed')
    }
  }

  return (
    <Button label={`${t.peers[phase]}: ${name}`} onClick={() => void copy()}>
      {t.peers[phase]}
    </Button>
  )
}
