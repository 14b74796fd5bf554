import { run } from './process.mjs'

export const manifestIn = async (tarball) => JSON.parse(await run('tar', ['-xzOf', tarball, 'package/package.json']))

export async function filesIn(tarball) {
  const paths = (await run('tar', ['-tzf', tarball])).trim().split('\n')
  return paths.map((path) => path.replace(/^package\//, '')).sort()
}
