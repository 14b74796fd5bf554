// The arrows of docs/architecture.md.
import assert from 'node:assert/strict'
import { existsSync, globSync, readFileSync } from 'node:fs'
import { dirname, join, normalize } from 'node:path'
import { test } from 'node:test'
import { projectRoot } from '../../harness/tools.mjs'

const read = (file) => readFileSync(join(projectRoot, file), 'utf8')

/** `a::{b, c::d}` as `a::b` and `a::c::d`. */
function expand(tree) {
  const [, before, list, after] = tree.match(/^(.*?)((?:\w+::)*\{[^{}]*\})(.*)$/s) ?? []
  if (!list) return tree.split(',').map((path) => path.trim())
  const [prefix, items] = list.slice(0, -1).split('{')
  return expand(
    before +
      items
        .split(',')
        .filter((item) => item.trim())
        .map((item) => prefix + item.trim())
        .join(',') +
      after,
  )
}

function rustImports(file) {
  const own = file.replace(/(\/mod|\/lib)?\.rs$/, '')
  const code = read(file)
    .split('#[cfg(test)]')[0]
    .replace(/\/\/.*/g, '')
  const trees = [...code.matchAll(/\b(?:crate|super)::(?:\w+::)*(?:\{[^;]*\}(?=;)|\w+)/g)].map(([tree]) => tree)
  return trees.flatMap(expand).flatMap((path) => {
    let at = normalize(
      path
        .replace(/^crate/, 'src')
        .replace(/^super/, `${own}/super`)
        .replaceAll('::', '/')
        .replaceAll('super', '..'),
    )
    while (at.includes('/') && !existsSync(join(projectRoot, `${at}.rs`))) at = dirname(at)
    return at.includes('/') && `${at}.rs` !== file ? [`${at}.rs`] : []
  })
}

function scriptImports(file) {
  const paths = [...read(file).matchAll(/from '(\.[^']*)\.js'/g)].map(([, path]) => join(dirname(file), path))
  return paths.flatMap((path) => [`${path}.ts`, `${path}.tsx`]).filter((path) => existsSync(join(projectRoot, path)))
}

const files = globSync(['src/**/*.rs', 'plugin/**/*.{ts,tsx}'], { cwd: projectRoot }).filter(
  (file) => !/tests|formats/.test(file),
)
const imports = new Map(files.map((file) => [file, file.endsWith('.rs') ? rustImports(file) : scriptImports(file)]))

test('no source files import each other, however long the ring', () => {
  assert.ok(imports.get('src/bridge/supervisor.rs').includes('src/bridge/served/rooms.rs'))
  const cleared = new Set()
  const visit = (file, way) => {
    assert.ok(!way.includes(file), [...way.slice(way.indexOf(file)), file].join(' → '))
    if (!cleared.has(file)) for (const next of imports.get(file) ?? []) visit(next, [...way, file])
    cleared.add(file)
  }
  for (const file of files) visit(file, [])
})

test('each layer uses only those below it', () => {
  const forbidden = {
    'src/matrix/': /^src\/(bridge|crosstalk|dsh|journal)\//,
    'src/journal/': /^src\/(bridge|crosstalk|dsh|matrix)\//,
    'src/dsh/': /^src\/(bridge|crosstalk|journal|matrix)\//,
    'src/bridge/': /^src\/crosstalk\//,
    'src/crosstalk/': /^src\/(bridge|journal|matrix)\//,
  }
  for (const [layer, pattern] of Object.entries(forbidden)) {
    for (const file of files.filter((file) => file.startsWith(layer) && !file.includes('crosstalk/remote/'))) {
      assert.deepEqual(
        imports.get(file).filter((used) => pattern.test(used)),
        [],
        file,
      )
    }
  }
})

test('no folders of the bridge use each other in a ring, and chat/ uses nothing in room/', () => {
  const folder = (file) => file.match(/^src\/bridge\/(\w+)\//)?.[1]
  const uses = (name) =>
    new Set(files.flatMap((file) => (folder(file) === name ? imports.get(file) : [])).flatMap((to) => folder(to) ?? []))
  assert.ok(uses('room').has('chat'))
  const cleared = new Set()
  const visit = (name, way) => {
    assert.ok(!way.includes(name), [...way.slice(way.indexOf(name)), name].join(' → '))
    if (!cleared.has(name)) for (const next of uses(name)) if (next !== name) visit(next, [...way, name])
    cleared.add(name)
  }
  for (const name of new Set(files.flatMap((file) => folder(file) ?? []))) visit(name, [])
})
