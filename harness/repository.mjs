import { execFileSync } from 'node:child_process'
import { mkdirSync, writeFileSync } from 'node:fs'
import { dirname, join } from 'node:path'

/** Makes a folder a repository whose first commit has these files. Returns a function that runs git there. */
export function makeRepository(folder, files) {
  const identity = ['-c', 'user.name=Ada', '-c', 'user.email=ada@example.org', '-c', 'gc.autoDetach=false']
  const git = (...args) => execFileSync('git', ['-C', folder, ...identity, ...args], { encoding: 'utf8' }).trim()
  for (const [name, text] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true })
    writeFileSync(join(folder, name), text)
  }
  git('init', '--quiet', '--initial-branch=main')
  git('add', '.')
  git('commit', '--quiet', '--message=First')
  return git
}
