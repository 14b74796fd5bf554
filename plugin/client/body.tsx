// The sections of the open card, in order.
import { useEffect, useRef } from 'react'
import { useCard } from './context.js'
import { Fold } from './parts/fold.js'
import { Audience } from './sections/audience.js'
import { BrowserSignIn } from './sections/browser-sign-in.js'
import { Crosstalk } from './sections/crosstalk.js'
import { Doubted } from './sections/doubted.js'
import { Ignored } from './sections/ignored.js'
import { Owners } from './sections/owners.js'
import { RecoveryKey } from './sections/recovery-key.js'
import { Rooms } from './sections/rooms.js'
import { SetUp, useEndOfBrowserSetUp } from './sections/set-up.js'
import { Settings } from './sections/settings.js'
import { Status } from './sections/status.js'
import { Verifications } from './sections/verifications.js'

export function Body({ offline }: { offline: boolean }) {
  const { t, overview } = useCard()
  const { firstRun } = overview
  const status = useRef<HTMLDivElement>(null)
  const wasFirstRun = useRef(firstRun)
  useEndOfBrowserSetUp()

  // The button that had the focus has gone with the set-up.
  useEffect(() => {
    if (wasFirstRun.current && !firstRun && document.activeElement === document.body) status.current?.focus()
    wasFirstRun.current = firstRun
  }, [firstRun])

  return (
    <>
      <div ref={status} tabIndex={-1} className="parley-anchor">
        {/* What DSH last said may no longer be true. */}
        {!offline && <Status />}
        <BrowserSignIn place="status" />
      </div>
      {firstRun && <SetUp />}
      {!offline && (
        <>
          <Audience />
          <Verifications />
          <Owners />
          <RecoveryKey />
          <Doubted />
          <Rooms />
          <Ignored />
        </>
      )}
      <Settings />
      {!firstRun && (
        <Fold name="change" form="set-up" title={t.folds.change}>
          <SetUp />
        </Fold>
      )}
      <Crosstalk />
    </>
  )
}
