// Whether this host carries crosstalk to other machines.

import { useCard } from '../context.js'
import { Notice } from '../parts/notice.js'

export function Remote() {
  const { t, overview } = useCard()
  const { remote } = overview.readiness
  if (!remote) return null
  return (
    <Notice tone={remote.detail ? 'warning' : 'info'}>
      <p>{t.remote(remote.machine, remote.machines.join(', '))}</p>
      {remote.detail && <p>{t.details[remote.detail]}</p>}
    </Notice>
  )
}
