// One form's edits that are not saved yet.
import { createContext } from 'react'
import type { CardResult } from '../../index.js'
import type { Changes, Values } from './api.js'
import { useCard, useProvided } from './context.js'
import { type CredentialName, type SettingKey } from './fields.js'
import { type Input, toInput, toValue } from './inputs.js'
import { type Failure, useAction } from './use-action.js'
import { useKept } from './use-kept.js'

type Inputs = Partial<Record<SettingKey, Input>>

interface Edits {
  inputs: Inputs
  secrets: NonNullable<Changes['credentials']>
}

export interface Draft {
  dirty: boolean
  busy: boolean
  /** Why the last save was not made. `invalid` is a field's name. */
  failure?: Failure
  secrets: Edits['secrets']
  input: (key: SettingKey) => Input
  edit: (inputs: Inputs) => void
  /** Blank keeps the saved credential, and null clears it. */
  editSecret: (name: CredentialName, value: string | null) => void
  discard: () => void
  /** Tells whether it was saved. `more` goes to the host with the edits. */
  save: (more?: Values) => Promise<boolean>
}

export const DraftContext = createContext<Draft | undefined>(undefined)
/** The draft of the form that a component is in. */
export const useForm = (): Draft => useProvided(DraftContext)

export const NO_EDITS: Edits = { inputs: {}, secrets: {} }
export const hasEdits = ({ inputs, secrets }: Edits): boolean => Object.keys({ ...inputs, ...secrets }).length > 0

function keeping<Table extends object>(table: Table, keep: (key: keyof Table) => unknown): Table {
  return Object.fromEntries(Object.entries(table).filter(([key]) => keep(key as keyof Table))) as Table
}

/** `name` tells the forms apart, and `prefix` is what its fields' names have before their paths in `saved`. */
export function useDraft(
  name: string,
  saved: Values,
  submit: (changes: Changes) => Promise<CardResult>,
  prefix = '',
): Draft {
  const { refresh } = useCard()
  const [edits, change] = useKept(`edits ${name}`, NO_EDITS)
  const saving = useAction()

  const pathOf = (key: SettingKey): [string, string?] => key.slice(prefix.length).split('.') as [string, string?]
  const savedInput = (key: SettingKey): Input => {
    const [outer, inner] = pathOf(key)
    return toInput(key, inner ? (saved[outer] as Values | undefined)?.[inner] : saved[outer])
  }

  const changed = (): Values => {
    const values: Values = {}
    for (const [key, input] of Object.entries(edits.inputs) as [SettingKey, Input][]) {
      const [outer, inner] = pathOf(key)
      values[outer] = inner
        ? { ...((values[outer] ?? saved[outer]) as Values), [inner]: toValue(key, input) }
        : toValue(key, input)
    }
    return values
  }

  const save = async (more?: Values): Promise<CardResult> => {
    const result = await submit({ settings: { ...changed(), ...more }, credentials: edits.secrets })
    if (result.invalid) return { ...result, invalid: prefix + result.invalid }
    if (result.detail) return result
    await refresh(true)
    // What was typed in the meantime stays.
    change(({ inputs, secrets }) => ({
      inputs: keeping(inputs, (key) => inputs[key] !== edits.inputs[key]),
      secrets: keeping(secrets, (name) => secrets[name] !== edits.secrets[name]),
    }))
    return result
  }

  const edit = (next: (last: Edits) => Edits): void => {
    change(next)
    saving.clear()
  }

  return {
    dirty: hasEdits(edits),
    busy: saving.busy,
    failure: saving.failure,
    secrets: edits.secrets,
    input: (key) => edits.inputs[key] ?? savedInput(key),
    edit: (typed) =>
      edit((last) => ({
        ...last,
        inputs: keeping({ ...last.inputs, ...typed }, (key) => typed[key] !== savedInput(key)),
      })),
    editSecret: (name, value) =>
      edit((last) => ({
        ...last,
        secrets: keeping({ ...last.secrets, [name]: value }, (key) => key !== name || value !== ''),
      })),
    discard: () => edit(() => NO_EDITS),
    async save(more) {
      const result = await saving.run(() => save(more))
      return Boolean(result && !result.invalid && !result.detail)
    },
  }
}
