// Bundles the settings card, CSS included, into the one classic script that DSH serves to the browser.
import { join } from 'node:path'
import { build } from 'rolldown'
import manifest from '../../package.json' with { type: 'json' }

const root = join(import.meta.dirname, '../..')

await build({
  cwd: root,
  input: 'plugin/client/index.tsx',
  tsconfig: 'plugin/client/tsconfig.json',
  platform: 'browser',
  // DSH's loader provides these.
  external: ['react', 'react/jsx-runtime'],
  moduleTypes: { '.css': 'text' },
  output: {
    file: join(root, 'lib/client.js'),
    format: 'cjs',
    postBanner: `window.__ModuleLoader__.load({ id: ${JSON.stringify(manifest.name)}, factory(require) {\nconst exports = {};`,
    postFooter: 'return exports;\n} });',
  },
})
