// Crosstalk: its peers, its settings, and other machines.
import { useCard } from '../context.js'
import { Fields } from '../parts/fields.js'
import { Fold } from '../parts/fold.js'
import { Footer, Form } from '../parts/form.js'
import { Notice } from '../parts/notice.js'
import { Warnings } from '../parts/warnings.js'
import { useDraft } from '../use-draft.js'
import { Peers } from './peers.js'

export function Crosstalk() {
  const { t, api, overview } = useCard()
  const { crosstalk } = overview
  const { remote } = overview.readiness
  const draft = useDraft(
    'crosstalk',
    crosstalk?.settings ?? {},
    (changes) => api('saveCrosstalk', changes),
    'crosstalk.',
  )

  return (
    <Fold
      name="crosstalk"
      title={t.folds.crosstalk}
      attention={Boolean(crosstalk?.problem || crosstalk?.warnings.length || remote?.detail)}
    >
      {crosstalk?.problem && <Notice tone="error">{t.peers.problem(crosstalk.problem)}</Notice>}
      <Warnings warnings={crosstalk?.warnings} />
      {remote && (
        <Notice tone={remote.detail ? 'warning' : 'info'}>
          <p>{t.remote(remote.machine, remote.machines.join(', '))}</p>
          {remote.detail && <p>{t.details[remote.detail]}</p>}
        </Notice>
      )}
      <Peers />
      {crosstalk && (
        <Form draft={draft}>
          <Fields group="crosstalk" />
          <Fields group="machines" />
          <Footer />
        </Form>
      )}
    </Fold>
  )
}
