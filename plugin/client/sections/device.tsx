// The bridge's device, and whether the account's identity vouches for it.

import { useCard } from '../context.js'
import { Notice } from '../parts/notice.js'
import { Row } from '../parts/row.js'

export function Device() {
  const { t, overview } = useCard()
  const { device } = overview.readiness
  if (!device) return null
  const { id, fingerprint, signed, backup, recovery } = device
  // In fours, as Element shows a session key.
  const facts = fingerprint
    ? [
        signed ? t.device.signed : t.device.unsigned,
        backup ? t.device.backup : t.device.noBackup,
        fingerprint.replace(/.{4}/g, '$& '),
      ]
    : [t.device.noKeys]
  return (
    <div className="parley-block">
      <ul className="parley-list">
        <Row name={t.device.name(id)} facts={facts} />
      </ul>
      {recovery && <Notice tone="warning">{t.recovery[recovery]}</Notice>}
    </div>
  )
}
