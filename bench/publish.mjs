// Writes a run's table into docs/performance.md, and its chart beside it.
import { readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { chart } from './compare/chart.mjs'
import { table } from './compare/table.mjs'

if (process.argv.length !== 3) {
  console.error('usage: scripts/bench --publish FILE')
  process.exit(2)
}
const results = JSON.parse(readFileSync(process.argv[2], 'utf8'))
const docs = join(import.meta.dirname, '../docs')
const page = join(docs, 'performance.md')
const section = /(?<=<!-- results -->\n).*(?=<!-- end of results -->)/s
writeFileSync(page, readFileSync(page, 'utf8').replace(section, `\n${table(results)}\n\n`))
writeFileSync(join(docs, 'images/performance.svg'), chart(results))
