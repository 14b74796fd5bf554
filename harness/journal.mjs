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

/** Runs `action` while the rows are unloaded. */
export async function whileDown(dsh, action, rows = ['dsh-matrix']) {
  await dsh.setDisabled(rows, true)
  const result = await action()
  await dsh.setDisabled(rows, false)
  return result
}
