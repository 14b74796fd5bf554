import type { Overview } from '../api.js'
import { isField } from '../fields.js'
import type { Strings } from './en.js'

export const labelOf = (t: Strings, key: string): string => (isField(key) ? t.fields[key].label : key)

/** Fills the `{gaps}` of a sentence that the command line uses too. */
export const fill = (sentence: string, values: object): string =>
  sentence.replace(/\{(\w+)\}/g, (_, name: string) => String(Reflect.get(values, name)))

/** With its path, if another has the same title. */
export function workspaceName(t: Strings, { workspaces }: Overview, id: string): string {
  const found = workspaces.find((workspace) => workspace.id === id)
  if (!found) return t.form.unknownOption(id)
  return workspaces.some((it) => it !== found && it.title === found.title)
    ? `${found.title} (${found.path})`
    : found.title
}
