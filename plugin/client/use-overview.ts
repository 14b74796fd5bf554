// Keeps the overview fresh while the card can be seen.

import { type RefObject, useCallback, useEffect, useRef, useState } from 'react'
import type { Api, Outage, Overview } from './api.js'

const POLL_MS = 2000

export interface Live {
  /** The last answer. It outlasts a restart of DSH, so that edits are not lost. */
  answer?: Overview | Outage
  offline: boolean
  /** How many saves this card has made. A new password changes nothing else that it can see. */
  saves: number
  refresh: (saved?: boolean) => Promise<void>
}

export function useOverview(api: Api, card: RefObject<HTMLElement>): Live {
  const [state, setState] = useState<Omit<Live, 'refresh'>>({ offline: false, saves: 0 })
  const order = useRef({ asked: 0, shown: 0 })

  const refresh = useCallback(
    async (saved = false) => {
      const turn = ++order.current.asked
      if (saved) setState((last) => ({ ...last, saves: last.saves + 1 }))
      const answer = await api('overview').catch(() => undefined)
      // A slow poll must not undo what a save has just shown.
      if (turn < order.current.shown) return
      order.current.shown = turn
      setState((last) => ({ ...last, answer: answer ?? last.answer, offline: !answer }))
    },
    [api],
  )

  useEffect(() => {
    let timer: number | undefined
    let mounted = true
    const poll = async (): Promise<void> => {
      // DSH keeps the tabs that it hides mounted.
      if (!document.hidden && card.current?.getClientRects().length) await refresh()
      if (mounted) timer = setTimeout(() => void poll(), POLL_MS)
    }
    void poll()
    return () => {
      mounted = false
      clearTimeout(timer)
    }
  }, [card, refresh])

  return { ...state, refresh }
}
