// The saved settings of rooms that the agent has left, which apply again if it returns.
import { useCard } from '../context.js'
import { ActionButton } from '../parts/action.js'
import { Row } from '../parts/row.js'
import { Searchable } from '../parts/searchable.js'

export function Unserved() {
  const { t, api, overview } = useCard()
  const entries = Object.entries(overview.unserved).sort()
  if (!entries.length) return null
  return (
    <div className="parley-block">
      <span className="parley-label">{t.rooms.unserved}</span>
      <Searchable title={t.rooms.unserved} items={entries} texts={(entry) => entry}>
        {([roomId, entry]) => (
          <Row key={roomId} name={roomId} facts={[entry]}>
            <ActionButton
              label={`${t.rooms.remove}: ${roomId}`}
              work={() => api('saveRoom', { roomId, settings: null })}
            >
              {t.rooms.remove}
            </ActionButton>
          </Row>
        )}
      </Searchable>
    </div>
  )
}
