// Crosstalk: its peers, its settings, and other machines.
import { useCard } from '../context.js'
import { Chevron } from '../parts/chevron.js'
import { Fields } from '../parts/fields.js'
import { Fold } from '../parts/fold.js'
import { Footer, Form } from '../parts/form.js'
import { Notice } from '../parts/notice.js'
import { Warnings } from '../parts/warnings.js'
import { plainFields, useDraft, useForm } from '../use-draft.js'
import { Peers } from './peers.js'

export function Crosstalk() {
  const { t, api, overview } = useCard()
  const { crosstalk } = overview
  const { remote } = overview.readiness
  const draft = useDraft(
    'crosstalk',
    plainFields(crosstalk?.settings ?? {}),
    (changes) => api('saveCrosstalk', changes),
    'crosstalk.',
  )

  return (
    <Fold
      name="crosstalk"
      form="crosstalk"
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
          <Fields group="crosstalkAccess" />
          <AllowPeer />
          <Fields group="crosstalk" />
          <Fields group="machines" />
          <Footer />
        </Form>
      )}
    </Fold>
  )
}

/** Adds a peer to the allowlist. Another machine's goes by its ref, since we do not know its first name. */
function AllowPeer() {
  const { t, overview } = useCard()
  const draft = useForm()
  const add = (entry: string): void =>
    draft.edit({ 'crosstalk.allowlist': `${String(draft.input('crosstalk.allowlist'))}\n${entry}`.trim() })
  if (!overview.peers?.length) return null
  return (
    <div className="parley-select parley-lead">
      <select className="parley-input" aria-label={t.peers.allow} value="" onChange={({ target }) => add(target.value)}>
        <option value="">{t.peers.allow}</option>
        {overview.peers.map(({ name, ref }) => (
          <option key={ref} value={name.includes('@') ? ref : name}>
            {name}
          </option>
        ))}
      </select>
      <Chevron />
    </div>
  )
}
