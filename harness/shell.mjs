// Shell commands for the scripted model that last until the test ends them.
import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { unique } from './matrix.mjs'
import { calling } from './rooms.mjs'

export function slowCommand({ path }, { background = false, narration } = {}) {
  const file = unique('done')
  const command = `for i in $(seq 900); do [ -e ${file} ] && break; sleep 0.1; done`
  const args = { command, description: 'Wait', ...(background && { run_in_background: true }) }
  return { file, reply: calling('bash', args, narration), finish: () => writeFileSync(join(path, file), '') }
}
