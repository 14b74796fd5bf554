// One call to the host at a time. What came of it is shown only for as long as it is true.
import { useRef, useState } from 'react'
import type { CardResult } from '../../index.js'
import { useCard } from './context.js'

/** `failed` is set if the host did not answer. */
export type Failure = Omit<CardResult, 'settings'> & { failed?: boolean }

export const hasFailed = (result?: Failure): boolean =>
  Boolean(result?.detail ?? result?.invalid ?? result?.conflict ?? result?.failed)

export interface Action<Result> {
  busy: boolean
  result?: Result
  failure?: Failure
  /** Resolves once the card shows what the work has changed. */
  run(work: () => Promise<Result>): Promise<Result | undefined>
  clear(): void
}

interface Ended<Result> {
  result?: Result
  failure?: Failure
  under?: { revision: string; works: boolean }
}

export function useAction<Result extends Failure | undefined = Failure>(): Action<Result> {
  const { revision, refresh, overview } = useCard()
  const [busy, setBusy] = useState(false)
  const [last, setLast] = useState<Ended<Result>>({})
  const running = useRef(false)
  const circumstances = { revision, works: overview.readiness.state === 'bound' }

  // The work may have changed the settings itself, so its result belongs to those that are drawn next.
  if ((last.result || last.failure) && !last.under) setLast({ ...last, under: circumstances })
  const { revision: then, works: worked } = last.under ?? circumstances
  const isMended = last.failure && circumstances.works && !worked
  if (then !== revision || isMended) setLast({})

  return {
    busy,
    result: last.result,
    failure: last.failure,
    clear: () => setLast({}),
    async run(work) {
      if (running.current) return undefined
      running.current = true
      setBusy(true)
      setLast({})
      const ended = await work().then(
        (result) => ({ result, failure: hasFailed(result) ? result : undefined }),
        () => ({ result: undefined, failure: { failed: true } }),
      )
      await refresh()
      setLast(ended)
      setBusy(false)
      running.current = false
      return ended.result
    },
  }
}
