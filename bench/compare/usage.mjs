const milliseconds = ({ user, system }) => (user + system) / 1000

/** CPU time so far, in milliseconds: of all threads, and of the JavaScript thread. */
export const cpu = () => ({ all: milliseconds(process.cpuUsage()), script: milliseconds(process.threadCpuUsage()) })

/** The resident set after a full collection, in MiB. */
export function memory() {
  globalThis.gc()
  return process.memoryUsage.rss() / 2 ** 20
}
