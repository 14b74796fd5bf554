// Run by scripts/test-git-install.
import assert from 'node:assert/strict'
import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { test } from 'node:test'
import { pathToFileURL } from 'node:url'
import { run, scratch } from '../../harness/process.mjs'
import { Profile } from '../../harness/profile.mjs'
import { projectRoot } from '../../harness/tools.mjs'
import { passMessages } from './messages.mjs'

test('a git URL builds itself once the documented allowBuilds line is there', async (t) => {
  const repository = join(scratch('git'), 'dsh-parley')
  await run('git', ['clone', '--quiet', projectRoot, repository])
  const commit = (await run('git', ['rev-parse', 'HEAD'], { cwd: repository })).trim()
  const url = `git+${pathToFileURL(repository)}#${commit}`

  const profile = new Profile()
  await assert.rejects(profile.plugin('add', url), /allowBuilds/)
  const [documented] = readFileSync(join(projectRoot, 'docs/install.md'), 'utf8').match(/^allowBuilds:\n.*/m)
  profile.configure(documented.replace('git+file:///path/to/dsh-parley#<commit>', url))
  await profile.plugin('add', url)
  await passMessages(t, profile)
})
