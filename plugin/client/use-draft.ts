// The edits that are not saved yet.

import { useState } from 'react'
import type { Api, Changes } from './api.js'
import type { CredentialName, SettingKey } from './fields.js'
import { type Input, toInput, toValue } from './inputs.js'

type Inputs = Partial<Record<SettingKey, Input>>

export interface Draft {
  dirty: boolean
  /** Set when the host refused the last save. A new object each time, so that each refusal moves the focus. */
  refusal?: { key: string }
  secrets: Changes['credentials']
  input: (key: SettingKey) => Input
  edit: (inputs: Inputs) => void
  /** Blank keeps the saved credential, and null clears it. */
  editSecret: (name: CredentialName, value: string | null) => void
  discard: () => void
  /** False if the host refused a value. */
  save: () => Promise<boolean>
}

function keeping<Table extends object>(table: Table, keep: (key: keyof Table) => unknown): Table {
  return Object.fromEntries(Object.entries(table).filter(([key]) => keep(key as keyof Table))) as Table
}

export function useDraft(api: Api, saved: Changes['settings'], refresh: () => Promise<void>): Draft {
  const [inputs, setInputs] = useState<Inputs>({})
  const [secrets, setSecrets] = useState<Changes['credentials']>({})
  const [refusal, setRefusal] = useState<Draft['refusal']>()

  const input = (key: SettingKey): Input => inputs[key] ?? toInput(key, saved[key])
  const changed = Object.keys(inputs) as SettingKey[]
  const withdrawRefusal = (keys: string[]): void =>
    setRefusal((last) => (keys.includes(last?.key ?? '') ? undefined : last))

  return {
    dirty: changed.length + Object.keys(secrets).length > 0,
    refusal,
    secrets,
    input,
    edit(edits) {
      const differs = (key: SettingKey): boolean => edits[key] !== toInput(key, saved[key])
      setInputs((last) => keeping({ ...last, ...edits }, differs))
      withdrawRefusal(Object.keys(edits))
    },
    editSecret(name, value) {
      setSecrets((last) => keeping({ ...last, [name]: value }, (key) => key !== name || value !== ''))
      withdrawRefusal([name])
    },
    discard() {
      setInputs({})
      setSecrets({})
      setRefusal(undefined)
    },
    async save() {
      const settings = Object.fromEntries(changed.map((key) => [key, toValue(key, input(key))]))
      const { invalid } = await api('save', { settings, credentials: secrets })
      setRefusal(invalid ? { key: invalid } : undefined)
      if (invalid) return false
      await refresh()
      // What was typed in the meantime stays.
      setInputs((now) => keeping(now, (key) => now[key] !== inputs[key]))
      setSecrets((now) => keeping(now, (name) => now[name] !== secrets[name]))
      return true
    },
  }
}
