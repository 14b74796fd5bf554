// What every part of the open card may use.

import { createContext, useContext } from 'react'
import type { Api, Overview } from './api.js'
import type { Strings } from './strings/en.js'
import type { Draft } from './use-draft.js'

export interface CardState {
  api: Api
  t: Strings
  overview: Overview
  draft: Draft
  refresh: () => Promise<void>
}

export const CardContext = createContext<CardState | undefined>(undefined)

export function useCard(): CardState {
  const state = useContext(CardContext)
  if (!state) throw new Error('this component belongs inside the card')
  return state
}
