import type { State } from '../../../index.js'
import type { Strings } from '../strings/en.js'
import type { Tone } from './notice.js'

export const STATE_TONES: Record<State, Tone | undefined> = {
  disabled: undefined,
  'missing-settings': undefined,
  'missing-credential': undefined,
  connecting: 'warning',
  bound: 'ok',
  unbound: 'warning',
  failed: 'error',
}

export function StateBadge({ state, t }: { state: State; t: Strings }) {
  return (
    <span className="parley-badge parley-dotted" data-tone={STATE_TONES[state]}>
      {t.badges[state]}
    </span>
  )
}
