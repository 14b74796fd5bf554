/** DSH's own logger prints nothing in the web profile, and the headless profile keeps stdout for its answer. */
export function log(line: string): void {
  console.error(`[dsh-parley] ${line}`)
}

export function logError(error: unknown): void {
  log(error instanceof Error ? error.message : String(error))
}

/** A listener that throws would fail the DSH operation that fired it. */
export function guarded<Args extends unknown[]>(listener: (...args: Args) => void): (...args: Args) => void {
  return (...args) => {
    try {
      listener(...args)
    } catch (error) {
      logError(error)
    }
  }
}
