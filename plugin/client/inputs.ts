// Converts between saved values and what controls hold. Whether a value is valid is the host's to say.

import { type SettingKey, SETTINGS } from './fields.js'

export type Input = string | boolean

const kindOf = (key: SettingKey) => SETTINGS[key].kind

export function toInput(key: SettingKey, value: unknown): Input {
  // The bridge also takes the word, as a hand-edited file may have it.
  if (kindOf(key) === 'choice' && typeof value === 'string') return value.trim().toLowerCase()
  if (kindOf(key) === 'toggle') return value === true || (typeof value === 'string' && /^\s*true\s*$/i.test(value))
  if (Array.isArray(value)) return value.join('\n')
  return typeof value === 'string' ? value : value == null ? '' : JSON.stringify(value)
}

export function toValue(key: SettingKey, input: Input): unknown {
  if (typeof input === 'boolean') return input
  if (kindOf(key) === 'lines') return input.split('\n').flatMap((line) => line.trim() || [])
  // Text that is no number goes as it is, to be refused by name.
  if (kindOf(key) === 'number' && input.trim() && Number.isFinite(Number(input))) return Number(input)
  return input
}
