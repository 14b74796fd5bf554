// Platforms and their binaries, under the names that napi-rs gives them.

const libc = process.report.getReport().header.glibcVersionRuntime ? 'gnu' : 'musl'
const abi = { linux: `-${libc}`, win32: '-msvc' }[process.platform] ?? ''

export const thisPlatform = `${process.platform}-${process.arch}${abi}`
export const binaryName = (platform) => `dsh-parley.${platform}.node`
