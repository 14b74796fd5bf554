// One form's edits that are not saved yet.
import { createContext } from 'react'
import type { CardResult } from '../../index.js'
import type { Changes, Choices, FormFields, Values } from './api.js'
import { useCard, useProvided } from './context.js'
import { type CredentialName, type SettingKey } from './fields.js'
import { type Input, toInput, toValue } from './inputs.js'
import { type Failure, hasFailed, useAction } from './use-action.js'
import { isAnyKept, useAnyKept, useKept } from './use-kept.js'

/** Null is a wish to inherit. */
type Inputs = Partial<Record<SettingKey, Input | null>>

interface Edits {
  inputs: Inputs
  secrets: NonNullable<Changes['credentials']>
  /** Each edited setting's value when its edit began. */
  seen: Values
}

/** Of a setting that a form can inherit. */
export interface Standing {
  source: NonNullable<FormFields[string]['source']>
  isOwn: boolean
  inherited: Input
}

export interface Draft {
  dirty: boolean
  busy: boolean
  isSaved: boolean
  /** Why the last save was not made. `invalid` and `conflict` are a field's name. */
  failure?: Failure
  secrets: Edits['secrets']
  choices?: Choices
  input: (key: SettingKey) => Input
  savedInput: (key: SettingKey) => Input
  isEdited: (key: SettingKey) => boolean
  standing: (key: SettingKey) => Standing | undefined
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

const NO_EDITS: Edits = { inputs: {}, secrets: {}, seen: {} }
const hasEdits = ({ inputs, secrets }: Edits): boolean => Object.keys({ ...inputs, ...secrets }).length > 0

/** Whether the form of this name has edits, or any form. */
export const useUnsaved = (name?: string): boolean => useAnyKept(name ? `edits ${name};` : 'edits ', hasEdits)
export const isAnyUnsaved = (): boolean => isAnyKept('edits ', hasEdits)

/** For a form that inherits nothing. */
export const plainFields = (values: Values): FormFields =>
  Object.fromEntries(Object.entries(values).map(([key, value]) => [key, { value }]))

function keeping<Table extends object>(table: Table, keep: (key: keyof Table) => unknown): Table {
  return Object.fromEntries(Object.entries(table).filter(([key]) => keep(key as keyof Table))) as Table
}

/** `name` tells the forms apart, and `prefix` is what its fields' names have before their paths in `fields`. */
export function useDraft(
  name: string,
  fields: FormFields,
  submit: (changes: Changes) => Promise<CardResult>,
  prefix = '',
): Draft {
  const { refresh } = useCard()
  const [edits, change] = useKept(`edits ${name};`, NO_EDITS)
  const saving = useAction()

  const pathOf = (key: SettingKey): [string, string?] => key.slice(prefix.length).split('.') as [string, string?]
  const outerOf = (key: SettingKey): string => pathOf(key)[0]
  const read = (key: SettingKey, part: 'value' | 'inherited'): Input => {
    const [outer, inner] = pathOf(key)
    const value = fields[outer]?.[part] ?? fields[outer]?.value
    return toInput(key, inner ? (value as Values | undefined)?.[inner] : value)
  }
  const isInherited = (key: SettingKey): boolean =>
    Boolean(fields[outerOf(key)]?.source) && fields[outerOf(key)]?.inherited === undefined
  const editsOf = (key: SettingKey, inputs = edits.inputs) =>
    (Object.keys(inputs) as SettingKey[]).filter((other) => outerOf(other) === outerOf(key)).map((it) => inputs[it])

  const changed = (): Values => {
    const values: Values = {}
    for (const [key, input] of Object.entries(edits.inputs) as [SettingKey, Input | null][]) {
      const [outer, inner] = pathOf(key)
      if (input === null) values[outer] = null
      else if (!inner) values[outer] = toValue(key, input)
      else values[outer] = { ...((values[outer] ?? fields[outer]?.value) as Values), [inner]: toValue(key, input) }
    }
    return values
  }

  const save = async (more?: Values): Promise<CardResult> => {
    const settings = changed()
    const seen = keeping(edits.seen, (key) => key in settings)
    const result = await submit({ settings: { ...settings, ...more }, credentials: edits.secrets, seen })
    if (result.invalid) return { ...result, invalid: prefix + result.invalid }
    const { conflict } = result
    // The person is now shown the present value, so a second save means to replace it.
    if (conflict) change((last) => ({ ...last, seen: keeping(last.seen, (key) => key !== conflict) }))
    if (conflict) return { conflict: prefix + conflict }
    if (hasFailed(result) || result.waits || result.cancelled) return result
    await refresh(true)
    // What was typed in the meantime stays.
    change(({ inputs, secrets }) => ({
      inputs: keeping(inputs, (key) => inputs[key] !== edits.inputs[key]),
      secrets: keeping(secrets, (name) => secrets[name] !== edits.secrets[name]),
      seen: {},
    }))
    return result
  }

  const edit = (next: (last: Edits) => Edits): void => {
    change(next)
    saving.clear()
  }

  // A value that equals the inherited one is still a change, since it then no longer follows that one.
  const isChange = (key: SettingKey, input?: Input | null): boolean =>
    input === null ? !isInherited(key) : isInherited(key) || input !== read(key, 'value')

  const editInputs = (typed: Inputs, last: Edits): Edits => {
    const keys = Object.keys(typed) as SettingKey[]
    const isReplaced = (key: SettingKey): boolean =>
      keys.some((other) => outerOf(other) === outerOf(key) && (typed[other] === null || last.inputs[key] === null))
    const all = { ...keeping(last.inputs, (key) => !isReplaced(key)), ...typed }
    const begun = keys.filter((key) => !editsOf(key, last.inputs).length).map(outerOf)
    return {
      ...last,
      inputs: keeping(all, (key) => !(key in typed) || isChange(key, typed[key])),
      seen: { ...last.seen, ...Object.fromEntries(begun.map((outer) => [outer, fields[outer]?.value ?? null])) },
    }
  }

  const isDone = (result?: Failure): boolean =>
    Boolean(result && !hasFailed(result) && !result.waits && !result.cancelled)

  return {
    dirty: hasEdits(edits),
    busy: saving.busy,
    isSaved: isDone(saving.result) && !hasEdits(edits),
    failure: saving.failure,
    secrets: edits.secrets,
    input: (key) => edits.inputs[key] ?? read(key, editsOf(key).includes(null) ? 'inherited' : 'value'),
    savedInput: (key) => read(key, 'value'),
    isEdited: (key) => key in edits.inputs,
    standing(key) {
      const [source, own] = [fields[outerOf(key)]?.source, editsOf(key)]
      const isOwn = own.length ? !own.includes(null) : !isInherited(key)
      return source ? { source, isOwn, inherited: read(key, 'inherited') } : undefined
    },
    edit: (typed) => edit((last) => editInputs(typed, last)),
    editSecret: (name, value) =>
      edit((last) => ({
        ...last,
        secrets: keeping({ ...last.secrets, [name]: value }, (key) => key !== name || value !== ''),
      })),
    discard: () => edit(() => NO_EDITS),
    save: async (more) => isDone(await saving.run(() => save(more))),
  }
}
