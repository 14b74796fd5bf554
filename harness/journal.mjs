import { join } from 'node:path'
import { DatabaseSync } from 'node:sqlite'

export const journalPath = (dsh) => join(dsh.home, 'dsh-matrix/journal.sqlite')

/** Runs one statement on the journal and returns its rows. Only a stopped row's journal may be changed. */
export function inJournal(dsh, sql, ...parameters) {
  const database = new DatabaseSync(journalPath(dsh))
  try {
    return database.prepare(sql).all(...parameters)
  } finally {
    database.close()
  }
}

export const setDisabled = (dsh, rows, disabled) =>
  dsh.patch({ rows: Object.fromEntries(rows.map((id) => [id, { disabled }])) })

/** Runs `action` while the rows are unloaded. */
export async function whileDown(dsh, action, rows = ['dsh-matrix']) {
  await setDisabled(dsh, rows, true)
  const result = await action()
  await setDisabled(dsh, rows, false)
  return result
}
