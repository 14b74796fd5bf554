// The manual's links lead somewhere, and its references leave nothing out.
import assert from 'node:assert/strict'
import { existsSync, globSync, readFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { test } from 'node:test'
import { projectRoot } from '../../harness/tools.mjs'
import { loadAddon } from '../../lib/addon.js'
import words from '../../src/bridge/status/words.json' with { type: 'json' }

const read = (path) => readFileSync(join(projectRoot, path), 'utf8')
const anchors = (text) =>
  [...text.matchAll(/^#+ (.*)$/gm)].map(([, title]) =>
    title
      .toLowerCase()
      .replace(/[^\w -]/g, '')
      .replaceAll(' ', '-'),
  )

test('every link in the manual has its target', () => {
  const broken = globSync(['README.md', 'docs/*.md'], { cwd: projectRoot }).flatMap((page) =>
    [...read(page).matchAll(/\]\((?!http)([^)#]*)#?([^)]*)\)/g)]
      .filter(([, file, anchor]) => {
        const target = file ? join(dirname(page), file) : page
        return !existsSync(join(projectRoot, target)) || (anchor && !anchors(read(target)).includes(anchor))
      })
      .map(([link]) => `${page}: ${link}`),
  )
  assert.deepEqual(broken, [])
})

test('every setting and every status code is in its reference, in the words of the card', () => {
  const lacking = (page, texts) => texts.filter((text) => !read(page).includes(text))
  assert.deepEqual(
    lacking(
      'docs/settings.md',
      Object.keys(loadAddon().matrixDefaults()).map((key) => `\`${key}\``),
    ),
    [],
  )
  assert.deepEqual(
    lacking(
      'docs/troubleshooting.md',
      Object.entries(words.details).map(([code, text]) => `| \`${code}\` | ${text}`),
    ),
    [],
  )
})
