// The DSH releases, and the one that this run is on.
import { execFileSync } from 'node:child_process'
import { join } from 'node:path'
import { cache } from './tools.mjs'

const { DSH_CLI, PARLEY_HOST } = process.env

/** Rows whose packages the unpacked releases lack. */
const MISSING_ROWS = {
  '0.1.2-rc.1': ['session-title-llm'],
  '0.1.5-rc.1': ['session-title-llm'],
  '0.2.1-rc.2': ['office-to-pdf'],
}

const installed = (version) => ({
  version,
  cli: join(cache, 'hosts', version, 'node_modules/.bin/dsh'),
  missingRows: MISSING_ROWS[version] ?? [],
})
const given = (cli) => ({
  version: execFileSync(cli, ['--version'], { encoding: 'utf8' }).trim(),
  cli,
  missingRows: [],
})

export const FIRST_RELEASE = installed('0.1.0-rc.8')
export const RELEASE = DSH_CLI ? given(DSH_CLI) : installed(PARLEY_HOST ?? FIRST_RELEASE.version)

/** Whether a release is `version` or later. A prerelease counts as the version that it leads to. */
export const since = (version, release = RELEASE) =>
  release.version.split('-')[0].localeCompare(version, 'en', { numeric: true }) >= 0
