// The first run, and a change of account.
import { useEffect, useState } from 'react'
import type { Detail } from '../../../index.js'
import { useCard } from '../context.js'
import { Button } from '../parts/button.js'
import { FailureText } from '../parts/failure.js'
import { Fields } from '../parts/fields.js'
import { useFold } from '../parts/fold.js'
import { Form } from '../parts/form.js'
import { Setting } from '../parts/setting.js'
import { useDraft } from '../use-draft.js'

const ABOUT_THE_SERVER: (Detail | undefined)[] = ['homeserver-not-found', 'wrong-homeserver', 'certificate-untrusted']

export function SetUp() {
  const { t, api, overview } = useCard()
  const { settings, workspaces, firstRun } = overview
  const known = {
    userId: firstRun ? settings.userId : '',
    owner: [settings.owners].flat()[0],
    workspaceId: settings.workspaceId || (workspaces.length === 1 ? workspaces[0]?.id : ''),
  }
  const draft = useDraft('set-up', known, (changes) => api('setUp', { ...known, ...changes.settings }), 'setUp.')
  const [asksForServer, setAsksForServer] = useState(Boolean(draft.input('setUp.homeserverUrl')))
  const [, setOpen] = useFold('change')

  useEffect(() => {
    if (ABOUT_THE_SERVER.includes(draft.failure?.detail)) setAsksForServer(true)
  }, [draft.failure])

  const connect = (browser: boolean): void =>
    void draft.save({ browser }).then((saved) => saved && setOpen(() => false))

  return (
    <Form draft={draft} onSubmit={() => connect(false)}>
      <p className="parley-lead">{firstRun ? t.setUp.lead : t.setUp.change}</p>
      <div className="parley-compact">
        <Fields group="setUp" />
        {asksForServer && <Setting name="setUp.homeserverUrl" />}
      </div>
      <div className="parley-footer">
        <FailureText failure={draft.failure} />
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
