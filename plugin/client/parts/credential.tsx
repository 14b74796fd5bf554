// A write-only secret: the card only ever learns whether it is set.

import { useCard } from '../context.js'
import { useForm } from '../use-draft.js'
import type { CredentialName } from '../fields.js'
import { Field } from './field.js'
import { Notice } from './notice.js'
import { SecretInput } from './secret.js'

export function Credential({ name }: { name: CredentialName }) {
  const { t, overview } = useCard()
  const draft = useForm()
  const { configured = false, writable = true } = overview.credentials[name] ?? {}
  const pending = draft.secrets[name]
  const clearing = pending === null

  const action = clearing ? t.credential.keep : t.credential.clear
  const aside = () => (
    <>
      <span className="parley-badge">{t.credential[clearing ? 'clearing' : configured ? 'set' : 'unset']}</span>
      {configured && writable && (
        <button
          type="button"
          className="parley-link"
          aria-label={`${action}: ${t.fields[name].label}`}
          onClick={() => draft.editSecret(name, clearing ? '' : null)}
        >
          {action}
        </button>
      )}
    </>
  )

  const recovery = name === 'DSH_MATRIX_RECOVERY_KEY' && configured && overview.readiness.device?.recovery

  return (
    <Field
      name={name}
      fault={recovery === 'key-wrong' && t.recovery[recovery]}
      aside={aside}
      hint={writable ? undefined : t.credential.fromEnvironment(name)}
    >
      {(wiring) => (
        <>
          <SecretInput
            {...wiring}
            value={pending ?? ''}
            disabled={!writable}
            placeholder={configured && writable && !clearing ? t.credential.blankKeeps : undefined}
            onInput={(value) => draft.editSecret(name, value)}
          />
          {clearing && t.credential.warnings[name] && <Notice tone="warning">{t.credential.warnings[name]}</Notice>}
        </>
      )}
    </Field>
  )
}
