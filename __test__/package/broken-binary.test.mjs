import assert from 'node:assert/strict'
import { readFileSync, rmSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { test } from 'node:test'
import { binaryName, thisPlatform } from '../../scripts/lib/platforms.mjs'
import { Conversation, createWorkspace } from '../../harness/conversation.mjs'
import { newHome } from '../../harness/dsh-home.mjs'
import { host } from '../../harness/fixture.mjs'
import { Profile } from '../../harness/profile.mjs'
import { until } from '../../harness/until.mjs'

const UNAVAILABLE = { state: 'failed', detail: 'addon-unavailable' }
const notElf = process.platform !== 'linux' && 'the loader measures ELF files only'

async function removeBinary() {
  const { home, installed } = new Profile(await newHome())
  const path = join(installed, binaryName(thisPlatform))
  const bytes = readFileSync(path)
  rmSync(path)
  return { home, path, bytes }
}

function says(dsh, cause, from = 0) {
  const line = `[dsh-parley] cannot load the addon for ${thisPlatform}: ${cause}`
  return until(
    () => dsh.output.includes(line, from),
    () => `"${line}" in:\n${dsh.output}`,
  )
}

test('without its binary the plugin says so, and DSH works', async (t) => {
  const { home, path } = await removeBinary()
  const dsh = await host(t, { home })
  await dsh.status(UNAVAILABLE)
  await says(dsh, `the binary is missing: there is no ${path} and no package dsh-parley-${thisPlatform}`)
  const conversation = await Conversation.create(dsh, await createWorkspace(dsh), { blank: true })
  await conversation.prompt('Still there?')
  assert.equal(await conversation.turnEnd('Still there?'), 'completed')
})

test('a binary that is cut short anywhere is named, and loads once it is whole', { skip: notElf }, async (t) => {
  const { home, path, bytes } = await removeBinary()
  writeFileSync(path, bytes.subarray(0, bytes.length >> 1))
  const dsh = await host(t, { home })
  await dsh.status(UNAVAILABLE)
  await says(dsh, `${path} is cut short`)

  for (const length of [0, 40, bytes.length - 1]) {
    writeFileSync(path, bytes.subarray(0, length))
    const from = dsh.output.length
    await dsh.reload()
    await dsh.status(UNAVAILABLE)
    await says(dsh, `${path} is cut short`, from)
  }
  writeFileSync(path, bytes)
  await dsh.reload()
  await dsh.status({ state: 'missing-settings' })
})
