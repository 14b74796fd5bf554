// The tables of fields set what English must cover.

import type { SETTINGS, FieldKey } from '../fields.js'

export interface FieldText {
  label: string
  hint: string
  options?: Record<string, string>
}

type OptionTexts<Key> = Key extends keyof typeof SETTINGS
  ? (typeof SETTINGS)[Key] extends { options: readonly (infer Option extends string)[] }
    ? { options: Record<Option, string> }
    : unknown
  : unknown

export type FieldTexts = { [Key in FieldKey]: FieldText & OptionTexts<Key> }
