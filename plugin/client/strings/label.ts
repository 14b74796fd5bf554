import { isField } from '../fields.js'
import type { Strings } from './en.js'

export const labelOf = (t: Strings, key: string): string => (isField(key) ? t.fields[key].label : key)

/** Fills the `{gaps}` of a sentence that the command line uses too. */
export const fill = (sentence: string, values: object): string =>
  sentence.replace(/\{(\w+)\}/g, (_, name: string) => String(Reflect.get(values, name)))
