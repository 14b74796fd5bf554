// A write-only secret: the card only ever learns whether it is set.

import { useEffect, useRef } from 'react'
import { useCard } from '../context.js'
import type { CredentialName } from '../fields.js'
import { Field } from './field.js'

export function Credential({ name }: { name: CredentialName }) {
  const { t, draft, overview } = useCard()
  const { configured = false, writable = true } = overview.credentials[name] ?? {}
  const pending = draft.secrets[name]
  const clearing = pending === null
  const input = useRef<HTMLInputElement>(null)

  // React would copy a controlled value into the page's markup.
  useEffect(() => {
    if (input.current) input.current.value = pending ?? ''
  }, [pending])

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

  return (
    <Field name={name} aside={aside} hint={writable ? undefined : t.credential.fromEnvironment(name)}>
      {(wiring) => (
        <input
          {...wiring}
          ref={input}
          type="password"
          className="parley-input"
          autoComplete="new-password"
          disabled={!writable}
          placeholder={configured && writable && !clearing ? t.credential.blankKeeps : undefined}
          onInput={(event) => draft.editSecret(name, event.currentTarget.value)}
        />
      )}
    </Field>
  )
}
