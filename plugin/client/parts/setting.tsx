// The control for each kind of setting.

import type { ChangeEvent } from 'react'
import { useCard } from '../context.js'
import { useForm } from '../use-draft.js'
import { type Control, type SettingKey, SETTINGS } from '../fields.js'
import type { FieldText } from '../strings/types.js'
import { Chevron } from './chevron.js'
import { Field, type Wiring } from './field.js'
import { SecretInput } from './secret.js'

type Option = [value: string, text: string]

export function Setting({ name }: { name: SettingKey }) {
  const { t, overview } = useCard()
  const draft = useForm()
  const control = SETTINGS[name] as Control
  const input = draft.input(name)
  const value = String(input)
  const onChange = (event: ChangeEvent<{ value: string }>): void => draft.edit({ [name]: event.target.value })
  const shared = { className: 'parley-input', value, onChange }
  const typed = { ...shared, spellCheck: false, autoComplete: 'off', autoCapitalize: 'off' }

  const toggle = (wiring: Wiring) => (
    <input
      {...wiring}
      type="checkbox"
      role="switch"
      className="parley-switch"
      checked={input === true}
      onChange={(event) => draft.edit({ [name]: event.target.checked })}
    />
  )

  const select = (wiring: Wiring, options: Option[]) => (
    <span className="parley-select">
      <select {...wiring} {...shared}>
        {!options.some(([known]) => known === value) && <option value={value}>{t.form.unknownOption(value)}</option>}
        {options.map(([key, text]) => (
          <option key={key} value={key}>
            {text}
          </option>
        ))}
      </select>
      <Chevron />
    </span>
  )

  const draw = (wiring: Wiring) => {
    switch (control.kind) {
      case 'text':
        return <input {...wiring} {...typed} placeholder={control.example} />
      case 'password':
        return <SecretInput {...wiring} value={value} onInput={(typed) => draft.edit({ [name]: typed })} />
      case 'number':
        return <input {...wiring} {...typed} inputMode="numeric" />
      case 'lines':
        return <textarea {...wiring} {...typed} rows={3} placeholder={control.example} />
      case 'choice': {
        const { options }: FieldText = t.fields[name]
        return select(
          wiring,
          control.options.map((key) => [key, options?.[key] ?? key]),
        )
      }
      case 'workspace': {
        const listed = overview.workspaces.map(({ id, title, path }): Option => {
          const ambiguous = overview.workspaces.some((other) => other.id !== id && other.title === title)
          return [id, ambiguous ? `${title} (${path})` : title]
        })
        return select(wiring, [['', listed.length ? t.form.chooseWorkspace : t.form.noWorkspaces], ...listed])
      }
    }
  }

  return control.kind === 'toggle' ? <Field name={name} aside={toggle} /> : <Field name={name}>{draw}</Field>
}
