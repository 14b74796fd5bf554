// The bridge's device, and signing it in and out.
import { useCard } from '../context.js'
import { ConfirmButton } from '../parts/confirm.js'
import { Row } from '../parts/row.js'
import { BrowserButton, BrowserSignIn } from './browser-sign-in.js'

export function Device() {
  const { t, api, overview } = useCard()
  const { device, byBrowser } = overview.readiness
  const { DSH_MATRIX_PASSWORD: password, DSH_MATRIX_ACCESS_TOKEN: token } = overview.credentials
  const facts = device?.fingerprint
    ? [
        device.signed ? t.device.signed : t.device.unsigned,
        device.backup ? t.device.backup : t.device.noBackup,
        // In fours, as Element shows it.
        t.device.fingerprint(device.fingerprint.replace(/.{4}/g, '$& ')),
      ]
    : [t.device.noKeys]

  return (
    <div className="parley-block">
      {device && (
        <ul className="parley-list">
          <Row name={t.device.name(device.id)} facts={[byBrowser && t.browser.signedIn, ...facts]} />
        </ul>
      )}
      <div className="parley-buttons">
        {!overview.firstRun && !byBrowser && <BrowserButton place="device" />}
        {(byBrowser || password?.configured || token?.configured) && (
          <ConfirmButton
            warning={t.device.signOutWarning + (overview.readiness.recoveryKeyUnsaved ? ` ${t.device.keyUnsaved}` : '')}
            work={() => api('signOut')}
          >
            {t.device.signOut}
          </ConfirmButton>
        )}
      </div>
      <BrowserSignIn place="device" />
    </div>
  )
}
