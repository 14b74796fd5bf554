// One call to the host at a time, and whether the last one failed.

import { useState } from 'react'

export interface Action {
  busy: boolean
  failed: boolean
  run(work: () => Promise<unknown>): void
}

export function useAction(): Action {
  const [phase, setPhase] = useState<'idle' | 'busy' | 'failed'>('idle')
  return {
    busy: phase === 'busy',
    failed: phase === 'failed',
    run(work) {
      if (phase === 'busy') return
      setPhase('busy')
      work().then(
        () => setPhase('idle'),
        () => setPhase('failed'),
      )
    },
  }
}
