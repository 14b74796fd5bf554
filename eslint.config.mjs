import { defineConfig } from 'eslint/config'
import typescript from 'typescript-eslint'

export default defineConfig(
  { ignores: ['lib', 'target', 'index.d.ts'] },
  typescript.configs.recommended,
  {
    // The type-aware rules catch floating promises, and one unhandled rejection ends the whole DSH process.
    files: ['plugin/**/*.{ts,tsx}'],
    extends: [typescript.configs.recommendedTypeChecked],
    languageOptions: { parserOptions: { projectService: true } },
  },
  {
    // No compiler reads these files, so a misspelt name would only show when its line runs.
    files: ['**/*.mjs'],
    languageOptions: {
      globals: Object.fromEntries(Object.getOwnPropertyNames(globalThis).map((name) => [name, 'readonly'])),
    },
    rules: { 'no-undef': 'error' },
  },
  { rules: { eqeqeq: ['error', 'smart'], 'no-empty': 'error' } },
)
