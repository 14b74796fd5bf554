// Given to Node's --import, this makes a whole DSH run on the older schemastery that scripts/setup installs.
import { readFileSync } from 'node:fs'
import { registerHooks } from 'node:module'
import { join } from 'node:path'
import { cache } from './tools.mjs'

const folder = join(cache, 'old-schemastery/node_modules/@deepseek-ai/schemastery')

const { version } = JSON.parse(readFileSync(join(folder, 'package.json'), 'utf8'))

registerHooks({
  resolve(specifier, context, next) {
    if (specifier !== '@deepseek-ai/schemastery') return next(specifier, context)
    console.error(`schemastery is ${version}`)
    return next(join(folder, context.conditions.includes('import') ? 'lib/index.mjs' : 'lib/index.cjs'), context)
  },
})
