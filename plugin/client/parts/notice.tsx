import type { ReactNode } from 'react'

export type Tone = 'ok' | 'info' | 'warning' | 'error'

export function Notice({ tone, children }: { tone?: Tone; children: ReactNode }) {
  return (
    <div className="parley-notice" data-tone={tone} role={tone === 'error' ? 'alert' : 'status'}>
      {children}
    </div>
  )
}
