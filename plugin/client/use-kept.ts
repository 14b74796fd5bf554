// State that outlasts the card. DSH unmounts it whenever its dialog closes, as on Escape.
import { useCallback, useSyncExternalStore } from 'react'

const kept = new Map<string, unknown>()
const listeners = new Set<() => void>()

function subscribe(listener: () => void): () => void {
  listeners.add(listener)
  return () => listeners.delete(listener)
}

/** Whether any kept value whose name starts with `prefix` passes the test. */
export function useAnyKept<Value>(prefix: string, test: (value: Value) => boolean): boolean {
  return useSyncExternalStore(subscribe, () => isAnyKept(prefix, test))
}

export const isAnyKept = <Value>(prefix: string, test: (value: Value) => boolean): boolean =>
  [...kept].some(([name, value]) => name.startsWith(prefix) && test(value as Value))

/** `initial` must be the same object at each call. */
export function useKept<Value>(name: string, initial: Value): [Value, (change: (last: Value) => Value) => void] {
  const read = useCallback(() => (kept.has(name) ? (kept.get(name) as Value) : initial), [name, initial])
  const change = useCallback(
    (next: (last: Value) => Value) => {
      kept.set(name, next(read()))
      listeners.forEach((listener) => listener())
    },
    [name, read],
  )
  return [useSyncExternalStore(subscribe, read), change]
}
