// The control for each kind of setting, with where its value comes from.

import type { ChangeEvent } from 'react'
import type { Choices } from '../api.js'
import { useCard } from '../context.js'
import { type Control, type SettingKey, SETTINGS } from '../fields.js'
import type { Input } from '../inputs.js'
import { workspaceName } from '../strings/label.js'
import type { FieldText } from '../strings/types.js'
import { useForm } from '../use-draft.js'
import { Chevron } from './chevron.js'
import { Field, type Wiring } from './field.js'
import { SecretInput } from './secret.js'

type Option = [value: string, text: string]

export function Setting({ name }: { name: SettingKey }) {
  const { t, overview } = useCard()
  const draft = useForm()
  const control = SETTINGS[name] as Control
  const [input, standing] = [draft.input(name), draft.standing(name)]
  const value = String(input)
  const { label, options: texts }: FieldText = t.fields[name]

  const options = ((): Option[] | undefined => {
    if (control.kind === 'choice') return control.options.map((key) => [key, texts?.[key] ?? key])
    if (control.kind === 'listed') return (draft.choices?.[name as keyof Choices] ?? []).map((key) => [key, key])
    if (control.kind === 'workspace') return overview.workspaces.map(({ id }) => [id, workspaceName(t, overview, id)])
    return undefined
  })()
  const blank =
    control.kind === 'listed' ? t.form.ofDsh : overview.workspaces.length ? t.form.chooseWorkspace : t.form.noWorkspaces
  const wordsFor = (input: Input): string => {
    if (typeof input === 'boolean') return input ? t.phone.on : t.phone.off
    if (!options) return input.replaceAll('\n', ', ') || t.form.nothing
    return input ? (options.find(([key]) => key === input)?.[1] ?? t.form.unknownOption(input)) : blank
  }
  const isUnknown = Boolean(options && value && !options.some(([key]) => key === value))
  const isInConflict = draft.failure?.conflict !== undefined && `${name}.`.startsWith(`${draft.failure.conflict}.`)

  const onChange = (event: ChangeEvent<{ value: string }>): void => draft.edit({ [name]: event.target.value })
  const typed = {
    className: 'parley-input',
    value,
    onChange,
    spellCheck: false,
    autoComplete: 'off',
    autoCapitalize: 'off',
  }

  const aside = (wiring: Wiring) => (
    <>
      {draft.isEdited(name) && !name.startsWith('setUp.') ? (
        <span className="parley-badge">{t.form.edited}</span>
      ) : (
        standing &&
        standing.source !== 'default' &&
        !(standing.isOwn && standing.source === 'top-level') && (
          <span className="parley-badge">{t.form.sources[standing.source]}</span>
        )
      )}
      {control.kind === 'toggle' && (
        <input
          {...wiring}
          type="checkbox"
          role="switch"
          className="parley-switch"
          checked={input === true}
          onChange={(event) => draft.edit({ [name]: event.target.checked })}
        />
      )}
    </>
  )

  const select = (wiring: Wiring, options: Option[]) => (
    <span className="parley-select">
      <select
        {...wiring}
        className="parley-input"
        value={standing && !standing.isOwn ? '' : value}
        onChange={({ target }) => draft.edit({ [name]: standing && !target.value ? null : target.value })}
      >
        {standing ? (
          <option value="">{standing.inherited ? t.form.inherit(wordsFor(standing.inherited)) : blank}</option>
        ) : (
          control.kind !== 'choice' && <option value="">{blank}</option>
        )}
        {isUnknown && <option value={value}>{wordsFor(value)}</option>}
        {options.map(([key, text]) => (
          <option key={key} value={key}>
            {text}
          </option>
        ))}
      </select>
      <Chevron />
    </span>
  )

  const box = (wiring: Wiring) => {
    switch (control.kind) {
      case 'text':
        return <input {...wiring} {...typed} placeholder={control.example} />
      case 'password':
        return <SecretInput {...wiring} value={value} onInput={(typed) => draft.edit({ [name]: typed })} />
      case 'number':
        return <input {...wiring} {...typed} inputMode="numeric" />
      case 'lines':
        return <textarea {...wiring} {...typed} rows={3} placeholder={control.example} />
      default:
        return options && select(wiring, options)
    }
  }

  const inherit = standing?.isOwn && !options && t.form.inherit(wordsFor(standing.inherited))
  const fault = isInConflict ? t.form.isNow(wordsFor(draft.savedInput(name))) : isUnknown && t.form.chooseAnother
  return (
    <Field name={name} aside={aside} fault={fault}>
      {(wiring) => (
        <>
          {box(wiring)}
          {inherit && (
            <button
              type="button"
              className="parley-link parley-inherit"
              aria-label={`${label}. ${inherit}`}
              onClick={() => (draft.edit({ [name]: null }), document.getElementById(wiring.id)?.focus())}
            >
              {inherit}
            </button>
          )}
        </>
      )}
    </Field>
  )
}
