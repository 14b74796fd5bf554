// Offers a recovery key that we made. It goes from the host into a file, and is never drawn.
import { useCard } from '../context.js'
import { ActionButton } from '../parts/action.js'
import { ConfirmButton } from '../parts/confirm.js'
import { Notice } from '../parts/notice.js'

export function RecoveryKey() {
  const { t, api, overview } = useCard()
  if (!overview.readiness.recoveryKeyUnsaved) return null

  const download = async (): Promise<{ failed?: boolean }> => {
    const { key } = await api('recoveryKey')
    if (!key) return { failed: true }
    const href = URL.createObjectURL(new Blob([`${key}\n`], { type: 'text/plain' }))
    Object.assign(document.createElement('a'), { href, download: 'parley-recovery-key.txt' }).click()
    URL.revokeObjectURL(href)
    return {}
  }

  return (
    <Notice tone="info">
      <p>{t.recoveryKey.why}</p>
      <div className="parley-buttons">
        <ActionButton work={download}>{t.recoveryKey.download}</ActionButton>
        <ConfirmButton warning={t.recoveryKey.warning} work={() => api('recoveryKeySaved')}>
          {t.recoveryKey.saved}
        </ConfirmButton>
      </div>
    </Notice>
  )
}
