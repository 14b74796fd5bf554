// The first run, and a change of account.
import { useEffect } from 'react'
import type { Detail } from '../../../index.js'
import { useCard } from '../context.js'
import { Button } from '../parts/button.js'
import { FailureText } from '../parts/failure.js'
import { Fields } from '../parts/fields.js'
import { Fold, useFold } from '../parts/fold.js'
import { Form } from '../parts/form.js'
import { Notice } from '../parts/notice.js'
import { plainFields, useDraft } from '../use-draft.js'
import { useKept } from '../use-kept.js'
import { BrowserSignIn, useSignInPlace } from './browser-sign-in.js'
import { RecoveryKey } from './recovery-key.js'

const ABOUT_THE_SERVER: (Detail | undefined)[] = ['homeserver-not-found', 'wrong-homeserver', 'certificate-untrusted']

export function SetUp() {
  const { t, api, overview } = useCard()
  const { settings, workspaces, firstRun, readiness } = overview
  const known = {
    userId: firstRun ? settings.userId : '',
    owner: readiness.owners?.[0]?.userId ?? [settings.owners].flat()[0],
    workspaceId: settings.workspaceId || (workspaces.length === 1 ? workspaces[0]?.id : ''),
  }
  const submit = ({ settings }: { settings: object }) => api('setUp', { ...known, ...settings })
  const draft = useDraft('set-up', plainFields(known), submit, 'setUp.')
  const [, setOpen] = useFold('change')
  const [, setPlace] = useSignInPlace()
  const { failure } = draft

  const connect = (browser: boolean): void => {
    setPlace(() => 'set-up')
    void draft.save({ browser }).then((saved) => saved && setOpen(() => false))
  }

  return (
    <Form draft={draft} onSubmit={() => connect(false)}>
      <p className="parley-lead">{firstRun ? t.setUp.lead : t.setUp.change}</p>
      {!workspaces.length && <Notice tone="info">{t.setUp.needsWorkspace}</Notice>}
      <div className="parley-compact">
        <Fields group="setUp" />
      </div>
      <Fold
        name="other ways"
        title={t.folds.otherWays}
        attention={
          (ABOUT_THE_SERVER.includes(failure?.detail) || failure?.invalid === 'setUp.homeserverUrl') && failure
        }
      >
        <Fields group="otherWays" />
      </Fold>
      {failure?.detail === 'recovery-key-unsaved' && <RecoveryKey />}
      <BrowserSignIn place="set-up" />
      <div className="parley-footer">
        <FailureText failure={failure} />
        {draft.busy && <Button onClick={() => void api('cancelSetUp')}>{t.form.cancel}</Button>}
        <Button submit disabled={draft.busy}>
          {draft.busy ? t.setUp.busy : t.setUp.connect}
        </Button>
        <Button disabled={draft.busy} onClick={() => connect(true)}>
          {t.browser.start}
        </Button>
      </div>
    </Form>
  )
}

/** A sign-in through the browser ends after its call has, when the form may be gone. A new device shows that it has. */
export function useEndOfBrowserSetUp(): void {
  const { byBrowser, device } = useCard().overview.readiness
  const { discard } = useDraft('set-up', {}, () => Promise.resolve({}))
  const [, setOpen] = useFold('change')
  const [last, setLast] = useKept<string | undefined>('browser device', undefined)
  const present = byBrowser ? device?.id : undefined

  useEffect(() => {
    if (!present || present === last) return
    setLast(() => present)
    setOpen(() => false)
    discard()
  })
}
